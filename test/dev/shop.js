// A project with one of everything.
export const markup = '<img src="/x" onerror="document.title=1">';

export const shop = {
  "agentflow.json": { sql: { schema: "schema.sql" } },
  "schema.sql": `
CREATE TABLE orders (id int PRIMARY KEY, owner text NOT NULL, item text NOT NULL);
CREATE ROLE customer;
GRANT ALL ON orders TO customer;
ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON orders USING (owner = current_setting('app.owner'));
`,
  "seed.sql": `INSERT INTO orders VALUES (1, 'ada', '${markup}'), (2, 'bob', 'Lamp'), (3, 'ada', 'Desk');`,
  "letter.af": `.title Letter
Dear <!name>,<?days int gt 7> sorry.<else> hello.</days><*items []Item as item> [<!item.title>]</items>
`,
  "claim.af": `.type card
.field last4 string(/^\\d{4}$/)

.type split
.field first oneof(split, card)

.output claim
.field method oneof(split, card)
.field euros? float
`,
  "support.af": `.title Support
You work at <!shop>.

.tool find_order
.auth owner
Finds an order.
.sql :one
SELECT item FROM orders WHERE id = @id AND owner = @owner

.tool cancel_order
.auth owner
.approve
Cancels an order.
.sql :execrows
DELETE FROM orders WHERE id = @id AND owner = @owner

.tool track
.param id int(1..)
Finds a parcel.

.agent support
`,
  "orders.af": `.route GET /orders ListOrders
.public
.sql :many
SELECT id FROM orders WHERE id = ANY(@ids::int[]) ORDER BY id

.route PATCH /orders/{id} RenameOrder
.auth owner
.sql :one
UPDATE orders SET item = @item WHERE id = @id AND owner = @owner RETURNING item

.tool all_orders
Lists what the policy shows.
.sql :many
SELECT id FROM orders ORDER BY id
`,
  // "track 1 2" calls track twice. Any other message is echoed.
  "model.ts": `import { textOf } from "agentflow";
import { scriptedModel } from "agentflow/testing";

const usage = { inputTokens: 100, outputTokens: 7 };
export default scriptedModel(({ messages }) => {
  const last = messages.at(-1)!;
  if (last.role === "tool") return { text: "Got " + last.content.map(textOf).join(" and "), usage };
  const [name, ...ids] = textOf(last).split(" ");
  if (name === "crash") throw new Error("the model broke");
  if (ids.length === 0) return { text: name, usage };
  return { calls: ids.map((id) => ({ name, args: { id: Number(id) } })), usage };
});
`,
};
