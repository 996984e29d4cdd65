version: 1.0.0
include: [../shared]
effects: none
execution: { timeout_seconds: 900, memory_mb: 1024 }
triggers: [html report, data report, charts, 数据报告, 图表, 可视化]
examples:
  - Make an HTML report with charts from this CSV
  - Chart the columns of this table
  - 给这份数据生成图表报告
  - 把这个表格可视化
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
    plain: { type: boolean, description: "Only for a file that one of these skills wrote: every row is data" }
    missing_values:
      type: array
      items: { type: string }
      description: What counts as missing besides an empty cell
      default: [N/A, n/a, "#N/A", "NULL", "null", NaN]
    decimal: { enum: [".", ","], description: "The decimal mark, where the file leaves it unclear" }
    date_order:
      { enum: [dmy, mdy], description: "The order of day and month, where the file leaves it unclear" }
    title: { type: string }
    language: { enum: [en, zh], description: The request's language if left out }
    changes:
      type: object
      description: What earlier steps did
      default: {}
      additionalProperties: false
      properties:
        rows_before: { type: integer }
        duplicates_removed: { type: integer }
        rows_dropped: { type: integer }
        cells_filled: { type: integer }
output_schema:
  type: object
  required: [file, rows, columns, charts]
  properties:
    file: { type: string }
    rows: { type: integer }
    columns: { type: integer }
    charts: { type: integer }
