workflow: clean_csv
description: Cleans up a CSV file from start to finish, and reports on the result. 完整清洗一份 CSV 表格并出报告。
triggers: [clean up, cleanup, clean this, tidy, 清洗, 清理]
examples:
  - Clean up this CSV file
  - Tidy this spreadsheet export
  - 清洗这份数据
  - 帮我清理一下这个表格
input_schema:
  type: object
  required: [file]
  additionalProperties: false
  properties:
    file: { type: string, format: path, description: "The CSV, TSV or .xlsx file" }
    sheet: { type: string, description: A workbook's sheet. The first if left out }
    encoding:
      enum: [utf-8, utf-16, gb18030, big5, cp1252, cp1250, cp1251, cp932, cp949]
      description: Found from the file if left out
    delimiter: { enum: [",", ";", "\t", "|"], description: Found from the file if left out }
    header_line: { type: integer, minimum: 0, description: "The line with the column names, or 0 for none" }
    missing_values:
      type: array
      items: { type: string }
      description: What counts as missing besides an empty cell
      default: [N/A, n/a, "#N/A", "NULL", "null", NaN]
    decimal: { enum: [".", ","], description: "The decimal mark, where the file leaves it unclear" }
    date_order:
      { enum: [dmy, mdy], description: "The order of day and month, where the file leaves it unclear" }
    keys:
      { type: array, items: { type: string }, default: [], description: The columns to compare. All if empty }
    ignore_case: { type: boolean, default: false }
    strategy: { enum: [keep, drop_row, mean, median, previous], default: keep, description: For every column }
    columns:
      type: object
      description: A strategy by column name
      additionalProperties: { enum: [keep, drop_row, mean, median, previous] }
      default: {}
    fill:
      type: object
      description: A fixed value by column name
      additionalProperties: { type: [string, number] }
      default: {}
steps:
  - id: read
    parallel:
      - id: profile
        skill: profile_data
        params:
          file: "{{ file }}"
          sheet: "{{ sheet }}"
          encoding: "{{ encoding }}"
          delimiter: "{{ delimiter }}"
          header_line: "{{ header_line }}"
          missing_values: "{{ missing_values }}"
          decimal: "{{ decimal }}"
          date_order: "{{ date_order }}"
      - id: deduplicate
        skill: deduplicate_rows
        params:
          file: "{{ file }}"
          sheet: "{{ sheet }}"
          encoding: "{{ encoding }}"
          delimiter: "{{ delimiter }}"
          header_line: "{{ header_line }}"
          missing_values: "{{ missing_values }}"
          keys: "{{ keys }}"
          ignore_case: "{{ ignore_case }}"
  - id: clean
    skill: clean_missing_values
    params:
      file: "{{ steps.read.deduplicate.data.file }}"
      plain: true
      missing_values: "{{ missing_values }}"
      decimal: "{{ decimal }}"
      strategy: "{{ strategy }}"
      columns: "{{ columns }}"
      fill: "{{ fill }}"
  - id: report
    skill: generate_report
    params:
      file: "{{ steps.clean.data.file }}"
      plain: true
      missing_values: "{{ missing_values }}"
      decimal: "{{ decimal }}"
      date_order: "{{ date_order }}"
      changes:
        rows_before: "{{ steps.read.profile.data.rows }}"
        duplicates_removed: "{{ steps.read.deduplicate.data.removed }}"
        rows_dropped: "{{ steps.clean.data.dropped_rows }}"
        cells_filled: "{{ steps.clean.data.filled_cells }}"
output:
  file: "{{ steps.clean.data.file }}"
  report: "{{ steps.report.data.file }}"
  rows: "{{ steps.clean.data.rows }}"
