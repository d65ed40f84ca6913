import { scriptedModel } from "agentflow/testing";
import type { InvoiceOutput } from "./invoice_af.ts";

const reading: InvoiceOutput = {
  number: "2027-014",
  seller: { name: "Lumen & Co", email: "billing@lumen.example" },
  currency: "EUR",
  lines: [
    { description: "Desk lamp", quantity: 2, unit_cents: 4500 },
    { description: "Bulb", quantity: 6, unit_cents: 350 },
  ],
  total_cents: 11_100,
  payment: { type: "transfer", iban: "DE89370400440532013000", due: "2027-02-01" },
};

export default scriptedModel([
  { output: { ...reading, payment: { ...reading.payment, due: "1 February 2027" } } },
  { output: reading },
]);
