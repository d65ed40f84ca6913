/** @jsxImportSource preact */
// The views that only show text: schemas, source and generated code.
import { useLayoutEffect, useRef } from "preact/hooks";
import { useAnswer } from "./api.ts";
import { Code, coloured } from "./code.tsx";
import { Card, Notice, type ViewProps } from "./parts.tsx";
import { withCode } from "./problems.tsx";

export function SchemaView({ item, outline }: ViewProps) {
  const { value: schemas, error } = useAnswer("schemas", { id: item.id }, outline.revision);
  return (
    <div class={error ? "pane stale" : "pane"} tabIndex={0}>
      <Notice text={error} />
      <div class="grid">
        {schemas?.map(({ provider, text, isRefused }) => (
          <Card title={provider} text={text}>
            {isRefused ? <Notice text={text} /> : <Code text={text} language="json" />}
          </Card>
        ))}
      </div>
    </div>
  );
}

export function GeneratedView({ item, outline }: ViewProps) {
  const { value: code, error } = useAnswer("code", { id: item.id }, outline.revision);
  const anchor = useRef<HTMLSpanElement | null>(null);
  useLayoutEffect(() => void anchor.current?.scrollIntoView(), [code === undefined]);
  return (
    <div class={error ? "pane stale" : "pane"} tabIndex={0}>
      <Notice text={error} />
      {code && (
        <Card title={code.file} text={code.text}>
          <pre class="code">
            {coloured(code.text.slice(0, code.start), "ts")}
            <span class="anchor" ref={anchor} />
            {coloured(code.text.slice(code.start), "ts")}
          </pre>
        </Card>
      )}
    </div>
  );
}

export function SourceView({ item, outline }: ViewProps) {
  const problems = outline.problems.filter((problem) => problem.item === item.id);
  const lines = item.source.split("\n").map((text, index) => {
    const own = problems.filter(({ line }) => line === item.line + index);
    return (
      <div class={`line ${own[0]?.severity ?? ""}`} data-number={item.line + index}>
        <span>
          {coloured(text, "af")}
          {own.map(({ message }) => (
            <em>{withCode(message)}</em>
          ))}
        </span>
      </div>
    );
  });
  return (
    <div class="pane" tabIndex={0}>
      <Card title={item.file} text={item.source}>
        <div class="code lines">{lines}</div>
      </Card>
    </div>
  );
}
