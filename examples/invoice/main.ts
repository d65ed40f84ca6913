// Reads an invoice into a typed value, and shows it as it arrives: npx tsx examples/invoice/main.ts
import { ExtractorAgent, type InvoiceOutput } from "./invoice_af.ts";
import { InvoiceOutputSchema } from "./invoice_zod_af.ts";
import model from "./model.ts";

const text = `Lumen & Co, billing@lumen.example. Invoice 2027-014
2 x Desk lamp at EUR 45.00
6 x Bulb at EUR 3.50
Total EUR 111.00, by 1 February 2027 to DE89 3704 0044 0532 0130 00`;

console.log("The model is scripted, so no provider is called. Its first answer has a bad date.\n");

const extractor = new ExtractorAgent({
  model,
  // The schema checks each field. This checks how they fit together.
  check({ lines, total_cents }) {
    const sum = lines.reduce((cents, line) => cents + line.quantity * line.unit_cents, 0);
    return sum === total_cents ? undefined : `the lines add up to ${sum} cents, and not ${total_cents}`;
  },
});

let linesShown = 0;
for await (const event of extractor.stream({ input: { text } })) {
  if (event.type === "partial_output") {
    const described = event.output.lines?.filter((line) => line.quantity !== undefined) ?? [];
    for (const line of described.slice(linesShown)) console.log(`reading: ${line.description}`);
    linesShown = described.length;
  } else if (event.type === "answer_rejected") {
    console.log(`starting again: ${event.reason}`);
    linesShown = 0;
  } else if (event.type === "done") {
    show(event.result.output);
  }
}

function show(invoice: InvoiceOutput): void {
  const { number, currency, total_cents, payment } = invoice;
  const how = payment.type === "card" ? `paid by card ${payment.last4}` : `due ${payment.due} to ${payment.iban}`;
  console.log(`\nInvoice ${number}: ${currency} ${(total_cents / 100).toFixed(2)}, ${how}`);

  // The same rules as a zod schema, for a form in which a person corrects the reading.
  const corrected = InvoiceOutputSchema.safeParse({ ...invoice, seller: { name: "Lumen", email: "lumen" } });
  console.log(`A correction is refused at ${corrected.error?.issues[0]?.path.join(".")}`);
}
