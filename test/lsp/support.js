import { afterAll } from "vitest";
import { createProject } from "../support/project.js";
import { startEditor } from "./client.js";

/** A project with an editor open on it, shared by a file's tests. */
export async function openProject(files) {
  const project = createProject(files);
  const editor = await startEditor(project.root);
  afterAll(() => editor.quit());
  return { project, editor };
}

export const some = (diagnostics) => diagnostics.length > 0;
export const none = (diagnostics) => diagnostics.length === 0;
export const codesOf = (diagnostics) => diagnostics.map(({ code }) => code);

export const siblings = {
  "shared.af": `.type line_item
One line of an order.
.field sku The product.
.field size enum(small, large)
.field maker.city

.type gift
.field note

.title Rules
Be kind to <!guest>.

.tool lookup_order
.param order_id string(1..20) As printed.
Loads an order.

.output triage
.field urgent bool
`,
  "types.ts": "// Review comes first.\nexport interface Review {\n  stars: number;\n}\n",
};
