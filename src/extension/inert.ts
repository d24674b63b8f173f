/** `text` with nothing that a notification would take for a link, or a label for an icon. */
export function inert(text: string): string {
  return text.replace(/\]\(|\$\(/g, (mark) => `${mark[0]}\u200b(`);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
