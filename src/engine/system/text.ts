/** `text` on one line, of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  if (text.length <= length && !/[^ -~]|^ | $| {2}/.test(text)) return text;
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
  if (!/[^\t\n -~\xa0-\uffff]/.test(text)) return text;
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

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** An unpriced model's cost is unknown, never nothing. */
export function dollars(cost: number | null): string {
  if (cost === null) return 'cost unknown';
  return `$${cost < 0.1 ? cost.toFixed(4).replace(/0{1,2}$/, '') : cost.toFixed(2)}`;
}

/** As `40 s`, `12 min` or `2 h 5 min`. */
export function timeSpan(ms: number): string {
  const [seconds, minutes] = [Math.max(Math.round(ms / 1000), 0), Math.round(ms / 60_000)];
  if (seconds < 100) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** What the user approves must look like what it is, so hidden and reordering characters are spelled out. */
export function visible(text: string): string {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`,
  );
}

/** `text` as a markdown code block that nothing inside it can end. */
export function codeBlock(text: string): string {
  return printable(text).replace(/^/gm, '    ');
}

export function shQuoted(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** The first `most` lines, and then one that counts the rest. */
export function firstLines(lines: readonly string[], most: number): string[] {
  return lines.length > most
    ? [...lines.slice(0, most), `and ${lines.length - most} more`]
    : [...lines];
}

/** For comparing, as an editor may trim blanks when it saves. */
export function trimmedLines(text: string): string[] {
  return text.split('\n').map((line) => line.trimEnd());
}

type OptionalLine = string | false | null | undefined;

/** Joins lines and lists of lines. One that is written as `condition && line` may be absent. */
export function joinLines(...lines: (OptionalLine | readonly OptionalLine[])[]): string {
  return lines
    .flat()
    .filter((line) => typeof line === 'string')
    .join('\n');
}
