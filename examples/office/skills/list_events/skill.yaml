version: 1.0.0
include: [../shared]
effects: read
permissions:
  network: { allow: ["127.0.0.1:5232"] }
  env: { allow: [DAV_PASSWORD], plain: [CALDAV_URL, DAV_USER] }
triggers:
  keywords: [my calendar, my schedule, my agenda, what meetings, 日程, 有什么会, 有哪些会]
  intent_patterns:
    - '(?i)\b(?:calendar|schedule|agenda|meetings)\b.*\b(?P<week>this|next|last) week'
    - '(?i)\b(?:calendar|schedule|agenda|meetings)\b.*\bnext (?P<days>\d+) days'
    - '(?:未来|接下来)(?P<days>\d+)天.*(?:日程|有什么|有哪些)'
    - "(?P<week>[本这下上])周.*(?:日程|有什么|有哪些)"
examples:
  - What is on my calendar tomorrow?
  - Show my meetings next week
  - 明天有什么日程
  - 下周有哪些会
not_for: [Add a dentist appointment to my calendar, 帮我新建一个日程]
input_schema:
  type: object
  additionalProperties: false
  properties:
    date: { type: string, format: date, description: The first day. Today if left out }
    days: { type: integer, minimum: 1, maximum: 366, default: 1 }
    week:
      type: string
      pattern: "^([Tt]his|[Nn]ext|[Ll]ast|[本这下上])$"
      description: "this, next or last: Monday to Sunday. With a date, it is always that date's week"
    zone: { type: string, description: An IANA time zone. The user's if left out }
output_schema:
  type: object
  required: [from, to, zone, count, events]
  properties:
    from: { type: string }
    to: { type: string }
    zone: { type: string }
    unreadable: { type: array, items: { type: string }, description: The titles of malformed events }
    count: { type: integer }
    events:
      type: array
      items:
        type: object
        properties:
          uid: { type: string }
          title: { type: string }
          start: { type: string }
          end: { type: string }
          all_day: { type: boolean }
          location: { type: string }
          attendees: { type: array, items: { type: string } }
