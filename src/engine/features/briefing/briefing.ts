import type { Feature } from '../feature';
import type { BriefingPart } from '../../workflow/rules-and-pins';

const MAX_BRIEFING_BYTES = 4000;

const GUIDE = `# Vis
You and the user share a record of plans, to-dos, docs, questions and messages. Use it through the \`vis\` command (\`vis --help\`), one command per shell call. A prompt that starts with [vis] only wakes you; the context that comes with it is from the user.
- Answer the user where they wrote: \`vis message reply N "text"\`, \`vis comment reply N "text"\`. \`vis inbox\` lists what waits; \`vis status\` sums up.
- Open work before you write files: \`vis todo start N\`, or \`vis work start "title"\`. Close it with \`vis todo done N "outcome"\` or \`vis work end N "outcome"\`. \`vis todo next\` names a ready to-do.
- For a larger job: \`vis plan create "title" --brief -\` (markdown on standard input, by a quoted heredoc), then \`vis todo add "title" --set plan=N --set phase=1\` for each step, then \`vis plan propose N\`. Only the user approves.
- When only the user can decide: \`vis question ask "question" --option "A" --option "B" --set todo=N\`, then go on with other work. The answer will reach you.
- Write findings down with \`vis report create "title" --brief -\`, and what must outlive this conversation with \`vis pin create "fact"\`.`;

/** What an agent is told at the start of each conversation, and again after compaction. */
export const briefing: Feature = {
  name: 'briefing',
  layout(all) {
    const parts = all.filter(({ lines }) => lines.length > 0);
    const texts = new Map<BriefingPart, string>();
    let room = MAX_BRIEFING_BYTES - Buffer.byteLength(GUIDE);
    // Each part gets an equal share, and the small ones go first, to pass on what they leave.
    for (const part of parts.toSorted((a, b) => a.lines.join().length - b.lines.join().length)) {
      const text = fitted(part, room / (parts.length - texts.size));
      texts.set(part, text);
      room -= Buffer.byteLength(text);
    }
    return GUIDE + parts.map((part) => texts.get(part)).join('');
  },
};

function fitted({ heading, lines, more }: BriefingPart, bytes: number): string {
  const pointer = `\n- There is more: \`${more}\``;
  let text = `\n\n## ${heading}`;
  for (const line of lines) {
    const longer = `${text}\n- ${line}`;
    if (Buffer.byteLength(longer + pointer) > bytes) return text + pointer;
    text = longer;
  }
  return text;
}
