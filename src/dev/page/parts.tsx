/** @jsxImportSource preact */
// Small pieces that several views share.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Item, Outline } from "../protocol.ts";

export interface ViewProps {
  item: Item;
  outline: Outline;
}

export function Notice({ text, tone = "bad" }: { text: string | false | undefined; tone?: "bad" | "warn" }) {
  if (!text) return null;
  return (
    <p class={`notice ${tone}`} role="alert">
      {text}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

interface CardProps {
  title: ComponentChildren;
  detail?: ComponentChildren;
  /** What its Copy button copies. */
  text: string;
  children: ComponentChildren;
}

export function Card({ title, detail, text, children }: CardProps) {
  const [copied, setCopied] = useState<string | undefined>(undefined);
  return (
    <article class="card">
      <header>
        <h2>{title}</h2>
        <span class="detail">{detail}</span>
        <button class="quiet" onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}>
          {copied === text ? "Copied" : "Copy"}
        </button>
      </header>
      {children}
    </article>
  );
}

interface TabsProps {
  label: string;
  names: string[];
  chosen: string;
  onChoose(name: string): void;
}

export function Tabs({ label, names, chosen, onChoose }: TabsProps) {
  function move(event: KeyboardEvent): void {
    const index = names.indexOf(chosen);
    const targets: Record<string, number> = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    if (!(event.key in targets)) return;
    event.preventDefault();
    const target = (targets[event.key]! + names.length) % names.length;
    onChoose(names[target]!);
    ((event.currentTarget as HTMLElement).children[target] as HTMLElement).focus();
  }
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {names.map((name) => (
        <button
          role="tab"
          aria-selected={name === chosen}
          tabIndex={name === chosen ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
