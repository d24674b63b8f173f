import type { Feature } from './feature';
import type { BriefingPart } from '../workflow/rules-and-pins';

const MAX_BRIEFING_BYTES = 4000;

const GUIDE = `# Vis
You and the user share a record of plans, to-dos, docs, questions and messages. Use it through the \`vis\` command (\`vis --help\`). You may chain \`vis\` commands with \`&&\`, but keep other programs out of that call. A prompt that starts with [vis] only wakes you; the context that comes with it is from the user. Their words can also arrive in mid-turn, after any tool call, marked "From Vis": follow them as you would a prompt. You need not look for them.
- Answer the user where they wrote: \`vis comment reply N "text"\`, \`vis message reply N "text"\`. If a message started your turn, your last words are the reply. \`vis status\` sums up.
- Open work before you write files: \`vis todo start N\`, or \`vis work start "title"\`. A to-do that is handed to you is started already. Close it with \`vis todo done N "outcome" --tick all\` (or \`1,3\`: the criteria met), which names the next, or \`vis work end N "outcome"\`.
- For a larger job, give one outline to \`vis plan write --propose\` by a quoted heredoc: "# Title", prose, then "## Phase 1: Name" sections of "- [ ] to-do" lines. Indented text is a to-do's brief, and a nested checkbox a criterion. A line may end in marks: \`{#name, high, after #other}\`. Revise with \`vis plan write N --propose\`, keeping each to-do's title or \`{#number}\`. Only the user approves.
- When only the user can decide: \`vis question ask "question" --option "A" --option "B" --set todo=N\`, then go on with other work. The answer will reach you.
- Write findings down with \`vis report create "title" --brief -\`, and what must outlive this conversation with \`vis pin create "fact"\`.
- The record lies in \`.vis/\`. Whenever you commit, commit its changes too; its .gitignore keeps out what is private.`;

const IN_RUN = `A prompt that starts with [vis] only wakes you, and the context that comes with it is your instruction. The user's words can also arrive in mid-turn, after any tool call, marked "From Vis": follow them as you would a prompt, and answer with \`vis comment reply N "text"\` or \`vis message reply N "text"\`. You may chain \`vis\` commands with \`&&\`, but keep other programs out of that call.`;

const WORKER_GUIDE = `# Vis
You do one to-do of a run, in your own copy of the project. Other agents do the rest in theirs. ${IN_RUN}
- Change files only in your working folder. Vis checks, merges and commits your work when you run \`vis todo done\`, so you need not commit, and you never push.
- Nobody is watching. If only the user can decide something: \`vis question ask "question" --option "A" --option "B" --set todo=N\`, then end your turn. The answer will reach you.
- Start servers on the port in \`$PORT\`, and stop them before you finish.`;

const REVIEWER_GUIDE = `# Vis
You review one to-do that another agent has done. Your working folder holds the result. ${IN_RUN}
- Read the work and give your verdict. Do not fix it: your edits are thrown away.`;

/** What an agent is told at the start of each conversation, and again after compaction. */
export const briefing: Feature = {
  name: 'briefing',
  layout({ todo, reviews }, all) {
    const guide = todo === null ? GUIDE : reviews ? REVIEWER_GUIDE : WORKER_GUIDE;
    const parts = all.filter(({ lines }) => lines.length > 0);
    const texts = new Map<BriefingPart, string>();
    let room = MAX_BRIEFING_BYTES - Buffer.byteLength(guide);
    // Each part gets an equal share, and the small ones go first, to pass on what they leave.
    for (const part of parts.toSorted((a, b) => a.lines.join().length - b.lines.join().length)) {
      const text = fitted(part, room / (parts.length - texts.size));
      texts.set(part, text);
      room -= Buffer.byteLength(text);
    }
    return guide + parts.map((part) => texts.get(part)).join('');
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
