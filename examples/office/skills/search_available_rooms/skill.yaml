version: 1.0.0
include: [../shared]
effects: read
permissions:
  network: { allow: ["127.0.0.1:5232"] }
  env: { allow: [DAV_PASSWORD], plain: [CALDAV_URL, CARDDAV_URL, DAV_USER] }
triggers:
  keywords: [free room, free rooms, rooms are free, available rooms, 空会议室]
  intent_patterns:
    - '^[^,.]{0,20}\b(?:any|find|need)\b[^,.]{0,24}\brooms?\b'
    - '\b(?:which|what|free|available|vacant|is there|are there)\b[^,.]{0,24}\brooms?\b'
    - '\brooms? (?:\w+ )?(?:free|available)\b'
    - "(?:[查看哪空]|有没有|可用|^[^，。]*(?:找|需要))[^，。订]{0,16}会议室|会议室[^，。]{0,8}(?:空|可用|能用|吗)"
examples:
  - Which meeting rooms are free tomorrow?
  - Is there a room for ten people on March 5?
  - 明天有空闲的会议室吗
  - 找一间能坐八个人的会议室
not_for: [Book a room for ten people, 订一间会议室]
reads_request: true
input_schema:
  type: object
  additionalProperties: false
  properties:
    date: { type: string, format: date, description: The day that the request names if left out }
    reply: { type: string, description: "What the user answered when an earlier search asked for the day" }
    from: { type: string, pattern: '^\d\d?:\d\d$', description: The earliest start }
    to: { type: string, pattern: '^\d\d?:\d\d$', description: The latest end }
    usual_hours:
      type: string
      pattern: '^\d\d?:\d\d-\d\d?:\d\d$'
      default: "09:00-18:00"
      description: Searched when no time is asked for
    duration_minutes:
      {
        type: integer,
        minimum: 5,
        maximum: 1440,
        description: How long it will last. 60 if none is asked for,
      }
    people:
      { type: array, items: { type: string, minLength: 1 }, description: Names or addresses of contacts }
    invitees: { type: boolean, description: "With no people, takes those whom the request asks to meet" }
    capacity:
      {
        type: integer,
        minimum: 1,
        description: "Seats needed for those who will come or attend. One more than the people and any others if left out. 要订几人间",
      }
    fail_if_none: { type: boolean, default: false }
    zone: { type: string, description: An IANA time zone. The user's if left out }
output_schema:
  type: object
  required: [date, from, to, zone, count, rooms]
  properties:
    date: { type: string }
    reply: { type: string, description: "What the user answered, if they were asked for the day" }
    from: { type: string }
    to: { type: string }
    zone: { type: string }
    unreadable: { type: array, items: { type: string }, description: The titles of malformed events }
    unread: { type: array, items: { type: string }, description: Words of the request that were not used }
    count: { type: integer }
    rooms:
      type: array
      items:
        type: object
        properties:
          name: { type: string }
          capacity: { type: [number, "null"] }
          start: { type: string }
          end: { type: string }
          free_until: { type: string }
