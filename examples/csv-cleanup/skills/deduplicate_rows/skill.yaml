version: 1.0.0
include: [../shared]
effects: none
execution: { timeout_seconds: 900, memory_mb: 1024 }
triggers: [deduplicate, dedupe, duplicate rows, duplicates, 去重, 重复行]
examples:
  - Remove the duplicate rows from this CSV
  - Keep one row for each email address
  - 给这个表格去重
  - 删除重复的订单记录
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
    keys:
      { type: array, items: { type: string }, default: [], description: The columns to compare. All if empty }
    ignore_case: { type: boolean, default: false }
output_schema:
  type: object
  required: [file, rows, removed, skipped]
  properties:
    file: { type: string }
    rows: { type: integer }
    removed: { type: integer }
    skipped: { type: array, items: { type: object }, description: Titles and totals that were left out }
