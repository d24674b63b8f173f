/** `text` on one line, of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  if (text.length <= length && /^[!-~]+( [!-~]+)*$/.test(text)) return text;
  const characters = [
    ...text
      .slice(0, length * 4)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
  ];
  if (characters.length <= length && text.length <= length * 4) return characters.join('');
  return `${characters
    .slice(0, length - 1)
    .join('')
    .trimEnd()}…`;
}

/** `text` with its control characters made visible, so that a terminal or a model sees only text. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/[^\P{Cc}\n\t]/gu, (character) => {
    return `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  });
}

/** The longest start of `text` that fits in `bytes` of UTF-8. */
export function clipBytes(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(bytes, 0)));
  return text.slice(0, read);
}

/** `text` for comparing: in any case, and however its accents were typed. */
export function folded(text: string): string {
  return text.toLowerCase().normalize();
}
