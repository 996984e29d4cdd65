workflow: arrange_meeting
description: Arranges a meeting. Finds the people and a room, books it, and mails the invitation and papers. 安排会议：查找参会人和会议室，预订并发送邀请和材料。
triggers:
  keywords:
    [
      arrange a meeting,
      schedule a meeting,
      set up a meeting,
      book a meeting,
      安排会议,
      安排一个会,
      组织会议,
      约个会,
    ]
  intent_patterns:
    - '(?:\b(?:arrange|schedule|set up|organi[sz]e|book) .*\bmeeting\b|^(?:请|帮我|麻烦)*(?:安排|组织)[^了哪].*会)[^"“]*["“](?P<title>[^"”]+)["”]'
    - '\b(?:arrange|schedule|set up|organi[sz]e|book) (?:an?|the|our|tomorrow(?: \w+)?.s) (?:\S+[- ](?:minute|hour|person) )?(?P<title>(?:[\w-]+ ){0,3}?(?:meeting|review|sync|stand-?up|workshop|kick-?off))(?:$|[,.]| (?:[^r]|r[^o]))'
    - "^(?:请|帮我|麻烦|给我|我想|我要)*[^，。看查哪]{0,14}(?:安排|组织|召开|约|开)(?:[^，。了哪]*(?:的|[个场次]|[上中下]午|[今明后]天))?(?P<title>[^，。的个了哪些么]{1,10}会议?|会议)(?:$|[^室议])"
    - '\b(?:book|reserve) (?:me |us )?(?:an?|the) (?:[\w-]+ ){0,2}room\b'
    - "(?:^|请|帮我|给我|并|再|[，午天])预?[订定][^，。了]{0,16}会议室"
examples:
  - Arrange a meeting with Maria and Priya tomorrow, and send them the agenda
  - 帮我安排一个会，明天和王芳评审方案，把材料发给她
input_schema:
  type: object
  required: [title]
  additionalProperties: false
  properties:
    title: { type: string }
    date: { type: string, format: date, description: The day that the request names if left out }
    people:
      type: array
      items: { type: string }
      description: Names or addresses of contacts. Those whom the request names if left out
    from: { type: string, description: "The earliest start, such as 13:00 for the afternoon" }
    to: { type: string, description: "The latest end, such as 18:00" }
    duration_minutes: { type: integer, description: 60 if none is asked for }
    capacity: { type: integer, description: Seats needed }
    papers: { type: array, items: { type: string, format: path }, default: [] }
    note: { type: string, default: "", description: A few words for the invitation }
    zone: { type: string, description: An IANA time zone. The user's if left out }
steps:
  - id: look
    timeout_seconds: 30
    parallel:
      - { id: people, skill: search_contacts, params: { names: "{{ people }}", invitees: true } }
      - id: morning
        skill: search_available_rooms
        params:
          date: "{{ date }}"
          from: "{{ from }}"
          to: "{{ to }}"
          usual_hours: "09:00-12:00"
          capacity: "{{ capacity }}"
          people: "{{ people }}"
          invitees: true
          duration_minutes: "{{ duration_minutes }}"
          zone: "{{ zone }}"
  - id: decide
    switch:
      - { condition: "{{ steps.look.morning.data.count }} > 0", next: book }
    default_next: afternoon
  - id: afternoon
    skill: search_available_rooms
    params:
      date: "{{ steps.look.morning.data.date }}"
      reply: "{{ steps.look.morning.data.reply }}"
      from: "{{ from }}"
      to: "{{ to }}"
      usual_hours: "13:00-18:00"
      capacity: "{{ capacity }}"
      people: "{{ people }}"
      invitees: true
      duration_minutes: "{{ duration_minutes }}"
      zone: "{{ zone }}"
      fail_if_none: true
    next: book
  - id: book
    skill: create_event
    params:
      title: "{{ title }}"
      description: "{{ note }}"
      from_request: true
      reply: "{{ steps.look.morning.data.reply }}"
      papers: "{{ papers }}"
      attendees: "{{ steps.look.people.data.contacts }}"
      room: "{{ steps.afternoon.data.rooms[0].name ?? steps.look.morning.data.rooms[0].name }}"
      start: "{{ steps.afternoon.data.rooms[0].start ?? steps.look.morning.data.rooms[0].start }}"
      end: "{{ steps.afternoon.data.rooms[0].end ?? steps.look.morning.data.rooms[0].end }}"
      zone: "{{ zone }}"
  - id: invite
    switch:
      - { condition: "{{ steps.look.people.data.send_invitations }}", next: mail }
    default_next: end
  - id: mail
    skill: send_email
    params:
      to: "{{ steps.look.people.data.emails }}"
      subject: "{{ title }}"
      body: "{{ steps.book.data.when }}\n{{ steps.book.data.location }}\n\n{{ note }}"
      invitation: "{{ steps.book.data.invitation }}"
      attachments: "{{ papers }}"
output:
  uid: "{{ steps.book.data.uid }}"
  room: "{{ steps.book.data.location }}"
  start: "{{ steps.book.data.start }}"
  end: "{{ steps.book.data.end }}"
  mailed: "{{ steps.mail.data.accepted }}"
