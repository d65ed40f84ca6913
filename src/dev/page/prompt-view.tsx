/** @jsxImportSource preact */
import type { Piece } from "../protocol.ts";
import { useAnswer } from "./api.ts";
import { ValuesForm } from "./forms.tsx";
import { Card, Empty, Notice, type ViewProps } from "./parts.tsx";
import { useInput } from "./stored.ts";
import { count, joined } from "./words.ts";

export function PromptView({ item, outline }: ViewProps) {
  const [input, setInput] = useInput(item);
  const { value: prompts, error } = useAnswer("render", { id: item.id, input }, outline.revision);
  const isBroken = outline.problems.some((problem) => problem.item === item.id && problem.severity === "error");
  return (
    <div class="split">
      <div class="side">
        <ValuesForm title="Input" schema={item.input} values={input} onChange={setInput} empty="It has no variables." />
      </div>
      <div class={error ? "pane stale" : "pane"} tabIndex={0}>
        <Notice text={error && isBroken ? "The preview will be back when the errors above are fixed." : error} />
        {prompts?.length === 0 && <Empty title="No prompt">This agent has neither a system nor a user prompt.</Empty>}
        {prompts?.map(({ label, pieces, tokens }) => {
          const text = pieces.map((piece) => piece.text).join("");
          const detail = joined(`about ${count(tokens, "token")}`, count(text.length, "character"));
          return (
            <Card title={label} detail={detail} text={text}>
              <pre class="rendered">{pieces.map(drawn)}</pre>
            </Card>
          );
        })}
      </div>
    </div>
  );
}

function drawn({ text, variable }: Piece) {
  if (variable === undefined) return text;
  return (
    <mark title={variable} class={text === "" ? "blank" : undefined}>
      {text}
    </mark>
  );
}
