version: 1.0.0
include: [../shared]
effects: read
permissions:
  network: { allow: ["127.0.0.1:5232"] }
  env: { allow: [DAV_PASSWORD], plain: [CALDAV_URL, DAV_USER] }
triggers:
  keywords: [my calendar, my schedule, my agenda, what meetings, 日程, 有什么会, 有哪些会]
  intent_patterns:
    - '(?i)\b(?:calendar|schedule|agenda|meetings)\b.*\b(?:(?:this|next|last) week|next \d+ days)'
    - '(?i)\b(?:what do i have|do i have any\w*|am i (?:free|busy))\b'
    - '(?:(?:未来|接下来)\d+天|[本这下上]周).*(?:日程|有什么|有哪些)'
    - "(?:有什么|有哪些|有啥|有没有)安排|我.{0,10}有(?:空|会)吗"
examples:
  - What is on my calendar tomorrow?
  - Show my meetings next week
  - 明天有什么日程
  - 下周有哪些会
  - 5月8号上午有什么会
  - 周五下午和晚上有什么安排
not_for: [Add a dentist appointment to my calendar, 帮我新建一个日程]
reads_request: true
input_schema:
  type: object
  additionalProperties: false
  properties:
    date:
      {
        type: string,
        format: date,
        description: "The first day. If left out, the days that the request names, or today",
      }
    days: { type: integer, minimum: 1, maximum: 366 }
    from:
      {
        type: string,
        pattern: '^\d\d?:\d\d$',
        description: "The time from which each day is listed, such as 12:00",
      }
    to: { type: string, pattern: '^\d\d?:\d\d$', description: The time until which each day is listed }
    week:
      type: string
      pattern: "^([Tt]his|[Nn]ext|[Ll]ast|named|[本这下上])$"
      description: "this, next, last, or the one named in the request: Monday to Sunday. With a date, it is always that date's week"
    zone: { type: string, description: An IANA time zone. The user's if left out }
output_schema:
  type: object
  required: [from, to, zone, count, events]
  properties:
    from: { type: string }
    to: { type: string }
    hours: { type: string, description: "The part of each day that is listed, unless it is all of it" }
    zone: { type: string }
    unread: { type: array, items: { type: string }, description: Words of the request that were not used }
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
