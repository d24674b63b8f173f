import { capitalized } from '../engine/overview/labels';

/** `text` with nothing that a notification would take for a link, or a label for an icon. */
export function escapeLabel(text: string): string {
  return text.replace(/\]\(|\$\(/g, (mark) => `${mark[0]}\u200b(`);
}

export { capitalized };
