/** Git's convention, and within the limit of every common commit linter. */
const BODY_WIDTH = 72;

interface MessageParts {
  /** From `--message`, or else from the agent's own commit. */
  readonly given: string | null;
  readonly title: string;
  readonly outcome: string | null;
  readonly trailers: Readonly<Record<string, string>>;
}

/** A message that was given stays as it is. Otherwise it is the title, and the outcome wrapped. */
export function commitMessage({ given, title, outcome, trailers }: MessageParts): string {
  const text = given?.trim() || [title, wrap(outcome?.trim() ?? '')].filter(Boolean).join('\n\n');
  const lines = text.split(/\r?\n/).filter((line) => !/^Vis-(Todo|Agent):/i.test(line));
  const ownTrailers = Object.entries(trailers).map(([key, value]) => `${key}: ${value}`);
  const paragraphs = lines
    .join('\n')
    .trim()
    .split(/\n{2,}/);
  // Git reads trailers only from the last paragraph, so ours join the agent's own.
  const endsInTrailers =
    paragraphs.length > 1 && /^([\w-]+: .+(\n|$))+$/.test(paragraphs.at(-1) ?? '');
  return paragraphs.join('\n\n') + (endsInTrailers ? '\n' : '\n\n') + ownTrailers.join('\n');
}

/** Indented lines are code, and stay whole. A list item's later lines are indented under it. */
function wrap(text: string): string {
  const wrapLine = (line: string): string => {
    if (line.length <= BODY_WIDTH || /^(\t| {4})/.test(line)) return line;
    const indent = ' '.repeat(/^\s*([-*]|\d+\.) /.exec(line)?.[0].length ?? 0);
    const [first = '', ...words] = line.trimEnd().split(/(?<=\S) +/);
    const lines = [first];
    for (const word of words) {
      const longer = `${lines.at(-1)} ${word}`;
      // Git takes a line that starts with # for a comment.
      if (longer.length <= BODY_WIDTH || word.startsWith('#')) lines.splice(-1, 1, longer);
      else lines.push(indent + word);
    }
    return lines.join('\n');
  };
  return text.split(/\r?\n/).map(wrapLine).join('\n');
}
