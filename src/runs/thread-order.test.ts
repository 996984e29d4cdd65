import { openInstance } from "../../test/support/instance.ts";
import { describeSharedThread } from "../../test/support/thread-conformance.ts";

describeSharedThread("SQLite", async (options, files) => {
  const first = openInstance(options, files);
  return [first, openInstance({ ...options, projectDir: first.settings.projectDir })];
});
