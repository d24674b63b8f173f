// This is an allowlist, not a shell parser. Anything but `vis` with arguments that are literal in
// every shell the agent may use needs the user's approval.

const POSIX = {
  word: String.raw`(?:[\p{L}\p{N}_.,:=+@/-]|\\'|'(?:[^'\\]|\\[^'\\])*'|"(?:[^"\\$${'`'}]|\\["\\$${'`'}\w])*")+`,
  /** A quoted here-document, which ends the line. */
  input: /(?<![ \t])[ \t]+<<[ \t]*(['"])(\w+)\1\n([^]*)\n\2$/,
};
const WINDOWS = {
  word: String.raw`(?:[\p{L}\p{N}_.,:=+/-]|"[^"\\$${'`'}%!\r\n\u201c-\u201e]*")+`,
  input: undefined,
};
const MAX_LENGTH = 100_000;

/** Whether `line` runs only commands that begin with one of `allowed`, such as `vis todo`. */
export function isAllowedVisCommand(
  line: string,
  allowed: readonly string[],
  platform = process.platform,
): boolean {
  if (line.length > MAX_LENGTH) return false;
  const { word, input } = platform === 'win32' ? WINDOWS : POSIX;
  const text = line.trim();
  const document = input?.exec(text);
  if (document?.[3]?.split('\n').includes(document[2] ?? '')) return false;
  const commands = document ? text.slice(0, document.index) : text;
  const next = new RegExp(
    String.raw`(${word}(?:[ \t]+${word})*)(?:[ \t]+2>&1)?[ \t]*(?:(?:&&|;|\n)[ \t\n]*|$)`,
    'guy',
  );
  const found = [...commands.matchAll(next)];
  const isAllowed = (command = ''): boolean =>
    allowed.some((start) => command === start || command.startsWith(`${start} `));
  const isWhole = found.map(([whole]) => whole).join('') === commands;
  return isWhole && found.length > 0 && found.every(([, command]) => isAllowed(command));
}
