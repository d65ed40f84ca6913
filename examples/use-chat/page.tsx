import { useChat } from "@ai-sdk/react";
import {
  DefaultChatTransport,
  getToolName,
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  type UIMessage,
} from "ai";
import { createRoot } from "react-dom/client";

const transport = new DefaultChatTransport({
  prepareSendMessagesRequest: ({ id, messages, trigger, messageId }) => ({
    api: `/chats/${id}`,
    // The server keeps the history, and would ignore the rest.
    body: { messages: messages.slice(-1), trigger, messageId },
  }),
});

function Chat() {
  const { messages, sendMessage, addToolApprovalResponse, status, error } = useChat({
    transport,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const decide = (id: string, approved: boolean) => void addToolApprovalResponse({ id, approved });
  return (
    <main>
      {messages.map(({ id, role, parts }) => (
        <article key={id} className={role}>
          {parts.map((part, index) => (
            <Part key={index} part={part} decide={decide} />
          ))}
        </article>
      ))}
      {error && <p role="alert">{error.message}</p>}
      <form action={(form) => void sendMessage({ text: String(form.get("message")) })}>
        <input name="message" aria-label="Message" placeholder="Where is order 42?" required />
        <button disabled={status === "submitted" || status === "streaming"}>Send</button>
      </form>
    </main>
  );
}

function Part({ part, decide }: { part: UIMessage["parts"][number]; decide(id: string, approved: boolean): void }) {
  if (part.type === "text") return <p>{part.text}</p>;
  if (!isToolUIPart(part)) return null;
  if (part.state !== "approval-requested") return <small>{`${getToolName(part)}: ${part.state}`}</small>;
  return (
    <p>
      Allow {getToolName(part)}? <button onClick={() => decide(part.approval.id, true)}>Allow</button>{" "}
      <button onClick={() => decide(part.approval.id, false)}>Deny</button>
    </p>
  );
}

createRoot(document.getElementById("root")!).render(<Chat />);
