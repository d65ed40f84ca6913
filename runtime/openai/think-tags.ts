const opener = "<think>";
const closer = "</think>";

/** Tells thinking from the answer, for servers that leave it at the start of the text as `<think>...</think>`. */
export class ThinkTags {
  private readonly emit: (type: "thinking" | "text", text: string) => void;
  private state: "start" | "thinking" | "gap" | "answer" = "start";
  /** Text that may turn out to be part of a tag. */
  private held = "";

  constructor(emit: (type: "thinking" | "text", text: string) => void) {
    this.emit = emit;
  }

  write(piece: string): void {
    const text = this.held + piece;
    this.held = "";
    if (this.state === "answer") this.emit("text", text);
    else if (this.state === "thinking") this.readThinking(text);
    else if (this.state === "start") this.readStart(text);
    else if (text.trim()) this.enter("answer", text.trimStart());
  }

  end(): void {
    this.emit(this.state === "thinking" ? "thinking" : "text", this.held);
  }

  private enter(state: typeof this.state, rest: string): void {
    this.state = state;
    this.write(rest);
  }

  private readStart(text: string): void {
    const start = text.trimStart();
    if (start.startsWith(opener)) this.enter("thinking", start.slice(opener.length));
    else if (opener.startsWith(start)) this.held = text;
    else this.enter("answer", text);
  }

  private readThinking(text: string): void {
    const end = text.indexOf(closer);
    if (end >= 0) {
      this.emit("thinking", text.slice(0, end));
      this.enter("gap", text.slice(end + closer.length));
      return;
    }
    const lastTag = text.lastIndexOf("<");
    if (lastTag >= 0 && closer.startsWith(text.slice(lastTag))) this.held = text.slice(lastTag);
    this.emit("thinking", text.slice(0, text.length - this.held.length));
  }
}
