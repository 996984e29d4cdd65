version: 1.0.0
include: [../shared]
effects: write
idempotent: true
permissions:
  network: { allow: ["127.0.0.1:5232"] }
  env: { allow: [DAV_PASSWORD], plain: [CALDAV_URL, CARDDAV_URL, MAIL_FROM, DAV_USER] }
triggers:
  keywords: [create an event, add an event, to my calendar, new event, 新建日程, 创建日程, 添加日程, 加到日历]
  intent_patterns:
    - '\b(?:add|put) ["“](?P<title>[^"”]+)["”].* (?:to|on|in) my calendar'
    - '\b(?:add|put) (?:an? |my |the )?(?P<title>(?:[a-z-]+ ){0,2}(?:appointment|trip|vacation|holiday|lunch|dinner|call|training|review|interview|party|class))\b.* (?:to|on|in) my calendar'
    - "把[^，。]*的(?P<title>[^，。的]{2,12})添?加到日[历程]"
examples:
  - Add a dentist appointment to my calendar
  - Create an event for Friday at 3 pm
  - 帮我新建一个日程
  - 把周五的培训加到日历
reads_request: true
input_schema:
  type: object
  required: [title]
  additionalProperties: false
  properties:
    title: { type: string, minLength: 1, maxLength: 1000 }
    start:
      type: string
      pattern: '^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$'
      description: "Such as 2030-03-05T14:00, or a date alone for all day. What the request names if left out"
    end: { type: string, pattern: '^\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?$' }
    duration_minutes:
      { type: integer, minimum: 1, description: Used when there is no end. 60 if none is asked for }
    zone: { type: string, description: An IANA time zone. The user's if left out }
    from_request:
      {
        type: boolean,
        description: "The time and room were found from the request's words, so any words left over are asked about",
      }
    reply: { type: string, description: What the user answered when search_available_rooms asked for the day }
    description: { type: string }
    location: { type: string }
    room: { type: string, description: A room from search_available_rooms }
    papers:
      {
        type: array,
        description: "What a later step will mail. If it is empty, a wish for papers is asked about",
      }
    attendees:
      type: array
      default: []
      items:
        type: object
        required: [email]
        properties:
          name: { type: string }
          email: { type: string, format: email }
output_schema:
  type: object
  required: [uid, title, start, end, when, location, invitation]
  properties:
    uid: { type: string }
    title: { type: string }
    start: { type: string }
    end: { type: string }
    when: { type: string }
    location: { type: string }
    unreadable: { type: array, items: { type: string }, description: The titles of malformed events }
    invitation: { type: string, description: The event as an iCalendar request }
