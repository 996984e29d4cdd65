version: 1.0.0
include: [../shared]
effects: read
permissions:
  network: { allow: ["127.0.0.1:5232"] }
  env: { allow: [DAV_PASSWORD], plain: [CARDDAV_URL, DAV_USER] }
triggers:
  keywords: [contacts, address book, phone number, email address, 通讯录, 联系人, 联系方式]
  intent_patterns:
    - "(?i)(?:look up|find) (?P<query>.+) in (?:the|my) (?:address book|contacts)"
    - "(?i)(?:phone number|email address|contact details) (?:of|for) (?P<query>[^?.]+)"
    - "(?i)(?:what is|what's|find) (?P<query>.+)['’]s (?:phone|email)"
    - "^(?:请|帮我)*(?:查一下|查找|查询|查|找一下|找)?(?P<query>.+?)的(?:电话|邮箱|联系方式)"
examples:
  - What is the phone number of Maria Garcia?
  - Look up Priya in the address book
  - 查一下王芳的邮箱
  - 通讯录里有哪些销售部的人
reads_request: true
input_schema:
  type: object
  additionalProperties: false
  properties:
    query:
      { type: string, description: "Part of a name, an address or an organization. Everyone if left out" }
    names:
      {
        type: array,
        items: { type: string, minLength: 1 },
        description: Names or addresses that each mean one person,
      }
    invitees: { type: boolean, description: "With no names, finds those whom the request asks to meet" }
output_schema:
  type: object
  required: [contacts, emails, count]
  properties:
    contacts:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          email: { type: [string, "null"] }
          phone: { type: [string, "null"] }
          organization: { type: string }
    count: { type: integer }
    nobody_named: { type: boolean }
    send_invitations:
      { type: boolean, description: "With invitees: somebody is to be invited, and the request allows it" }
    emails: { type: array, items: { type: string } }
