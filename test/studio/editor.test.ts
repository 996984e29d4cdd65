import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { RESTOCK, SHOP } from "./shop.ts";
import {
  addStep,
  button,
  field,
  inChromium,
  openWorkflow,
  region,
  serve,
  shows,
  tabTo,
  visit,
} from "./support.ts";

async function openEditor(link: string, files = SHOP) {
  const dir = tempFolder(files);
  const studio = await serve(dir);
  const page = await studio.open();
  await openWorkflow(page, link);
  const fileOf = (name: string) => join(dir, "workflows", `${name}.yaml`);
  const step = (id: string) => button(region(page, "Steps"), new RegExp(`^${id}\\b`));
  return { studio, page, fileOf, step, state: page.locator(".page-head") };
}

inChromium("the workflow editor", () => {
  test("by keyboard alone, an error shows on its step, and saving keeps the rest of the file", async () => {
    const { page, fileOf, step, state } = await openEditor("restock");
    const retype = async (label: string, text: string) => {
      await tabTo(page, field(page, label));
      await page.keyboard.press("Control+A");
      await page.keyboard.press("Backspace");
      await page.keyboard.type(text);
    };
    await tabTo(page, step("order"));
    await page.keyboard.press("Enter");
    await retype("Step id", "buy");
    await retype("quantity", "many");
    await shows(step("buy"), /quantity.*integer/);
    expect(await button(page, "Save").isDisabled()).toBe(true);
    await retype("quantity", "60");
    await page.keyboard.press("Escape");
    await shows(page.locator(":focus"), /^buy/);
    await shows(state, "No problems");
    await page.keyboard.press("Control+S");
    await shows(state, "Saved");
    expect(readFileSync(fileOf("restock"), "utf8")).toBe(
      RESTOCK.replace(/(id|next): order/g, "$1: buy").replace("50", "60"),
    );
  });

  test.each([
    ["quantity", "place_order", "60"],
    ["carrier", "make_label", "courier"],
  ])("the parameter %s keeps the focus when its skill's schema arrives late", async (name, skill, text) => {
    const workflow = RESTOCK.replace("place_order", skill).replace("quantity", name);
    const { page, step } = await openEditor("restock", { ...SHOP, "workflows/restock.yaml": workflow });
    let arrive = () => {};
    const arrival = new Promise<void>((resolve) => {
      arrive = resolve;
    });
    await page.route("**/v1/skills/*", (route) => arrival.then(() => route.continue()));
    await step("order").click();
    await field(page, name).fill(text[0]);
    arrive();
    await button(page, `Remove ${name}`).waitFor({ state: "detached" });
    await page.keyboard.type(text.slice(1));
    expect(await field(page, name).inputValue()).toBe(text);
  });

  test("a workflow with every kind of step is drawn from nothing, and runs", async () => {
    const { studio, page, step, state } = await openEditor("New workflow");
    async function useSkill(name: string, sku: string): Promise<void> {
      await field(page, "Skill").fill(name);
      await field(page, "sku").fill(sku);
    }
    await field(page, "Name").fill("survey");
    await addStep(page, "Parallel");
    await addStep(page, "Skill", "Add a branch");
    await useSkill("count_stock", "A113");
    await addStep(page, "Switch");
    await addStep(page, "For each");
    await field(page, "Kind of List").selectOption({ label: "list" });
    for (const [index, sku] of ["A", "B"].entries()) {
      await button(page, "Add to List").click();
      await field(page, `List ${index + 1}`).fill(sku);
    }
    await step("loop1").last().click();
    await useSkill("get_quotes", "{{item}}");
    await addStep(page, "Skill");
    await useSkill("count_stock", "unused");

    const handle = page
      .locator(".step", { has: page.getByRole("button", { name: /^choice1/ }) })
      .locator(".source");
    await handle.dragTo(page.locator(".step.for_each > .target"), { force: true, steps: 4 });
    await field(page, "If").fill("{{steps.group1.step1.data.count}} < 10");
    await field(page, "Otherwise go to").selectOption("step2");
    await shows(region(page, "Steps"), "count < 10");
    await shows(state, "No problems");
    await button(page, "Save").click();
    await shows(state, /^survey[\s\S]*Saved/);

    const { steps } = await studio.run({ workflow: "survey" });
    expect(Object.fromEntries(steps.map(({ id, status }) => [id, status]))).toMatchObject({
      "group1.step1": "success",
      "loop1.1": "success",
      step2: "skipped",
    });
  });

  test("work survives undo, broken YAML, another page, and somebody else's save", async () => {
    const { page, fileOf, step, state } = await openEditor("restock");
    await step("order").click();
    await button(page, "Remove the step").click();
    await shows(step("decide"), "order");
    await button(page, "Undo").click();
    await shows(state, /No problems\s+Saved/);

    await page.getByRole("tab", { name: "YAML" }).click();
    await field(page, "YAML").fill(`${RESTOCK}output: [`);
    await shows(region(page, "Problems"), "syntax");
    await field(page, "YAML").fill(`${RESTOCK}# mine\n`);
    await visit(page, "Workflows");
    writeFileSync(fileOf("restock"), `${RESTOCK}# theirs\n`);
    await page.getByRole("link", { name: "restock" }).click();
    await button(page, "Save").click();
    await shows(page.getByRole("alert"), "has changed");
    expect(readFileSync(fileOf("restock"), "utf8")).toContain("# theirs");
    await page.getByRole("tab", { name: "YAML" }).click();
    expect(await field(page, "YAML").inputValue()).toContain("# mine");
    await button(page, "Discard changes").click();
    await shows(state, "Saved");
    expect(await field(page, "YAML").inputValue()).toContain("# theirs");
  });
});
