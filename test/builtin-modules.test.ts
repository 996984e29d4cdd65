import { expect, test } from "vitest";
import { withoutBuiltinImports } from "../scripts/builtin-modules.ts";

test("a chunk gets Node's modules without importing them, on the same lines, and its text is left alone", () => {
  const rest = 'import { z } from "zod";\nconst template = `\nimport { join } from "node:path";\n`;\n';
  const imports = [
    'import * as fs from "node:fs";',
    'import { open as open$1, rm } from "node:fs/promises";',
    'import path, { sep } from "node:path";',
  ];
  expect(withoutBuiltinImports(["#!/usr/bin/env node", ...imports, rest].join("\n")).split("\n")).toEqual([
    "#!/usr/bin/env node",
    'const fs = process.getBuiltinModule("node:fs");',
    'const { open: open$1, rm } = process.getBuiltinModule("node:fs/promises");',
    'const path = process.getBuiltinModule("node:path"), { sep } = process.getBuiltinModule("node:path");',
    ...rest.split("\n"),
  ]);
});
