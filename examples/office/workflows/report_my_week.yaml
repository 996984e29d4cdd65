workflow: report_my_week
description: Writes a weekly report from the calendar. 根据日历写周报。
triggers: [weekly report, 周报]
examples: [Write my weekly report, 帮我写本周的周报]
input_schema:
  type: object
  additionalProperties: false
  properties:
    date: { type: string, format: date, description: Any day of the week. Today if left out }
    done: { type: array, items: { type: string } }
    next: { type: array, items: { type: string } }
    zone: { type: string }
steps:
  - { id: week, skill: list_events, params: { week: named, date: "{{ date }}", zone: "{{ zone }}" } }
  - id: report
    skill: generate_weekly_report
    params:
      date: "{{ steps.week.data.from }}"
      events: "{{ steps.week.data.events }}"
      done: "{{ done }}"
      next: "{{ next }}"
