import type { ListNotesParams, ListNotesRow, Page } from "./notes_af.ts";

/** A full page may have another after it. */
export function notePage(notes: ListNotesRow[], { limit }: ListNotesParams): Page {
  return { notes, next: notes.length === limit ? notes.at(-1)?.id : null };
}
