import { chatMarkdown } from '../../agents/chat/transcript';
import { VENDORS } from '../../agents/registry';
import type { TranscriptEntry } from '../../agents/terminal/transcript';
import { parseJsonLines, readFrom } from '../../system/files';
import { clipBytes, codeBlock } from '../../system/text';
import type { AgentSession } from '../model/attempt';

/** Only the end of a longer transcript is read, and only the start of a longer result is shown. */
const MAX_BYTES = 64 * 1024 * 1024;
const RESULT_BYTES = 4000;

/**
 * What was said and done in these sessions, as markdown. `builtInSession` gives a conversation of the built-in
 * agent whose session names no transcript.
 */
export async function transcriptOf(
  sessions: readonly AgentSession[],
  builtInSession: (id: string) => Promise<string>,
): Promise<string> {
  // A seat that resumes a conversation goes on in the same transcript.
  const distinct = sessions.filter(
    ({ conversation }, at) =>
      conversation !== null &&
      sessions.findIndex((each) => each.conversation === conversation) === at,
  );
  const parts = distinct.map(async ({ seat, kind, reviews, conversation, transcript }) => {
    const reader = VENDORS[kind]?.transcript;
    const rows =
      transcript === null || !reader
        ? []
        : parseJsonLines(readFrom(transcript, -MAX_BYTES).toString());
    const body = reader
      ? markdownOf(rows.flatMap((row) => reader.entriesOf(row)))
      : transcript !== null
        ? chatMarkdown(transcript)
        : await builtInSession(conversation ?? '');
    return `# ${seat}${reviews ? ', reviewing' : ''}\n\n${body || 'Its agent no longer has this transcript.'}`;
  });
  return (await Promise.all(parts)).join('\n\n');
}

function markdownOf(entries: readonly TranscriptEntry[]): string {
  const shown = ({ by, text }: TranscriptEntry): string => {
    if (by === 'agent') return text;
    if (by === 'user') return text.replace(/^/gm, '> ');
    const start = clipBytes(text, RESULT_BYTES);
    return `${by === 'call' ? 'It ran:' : 'It got:'}\n\n${codeBlock(start.trimEnd() + (start === text ? '' : '\n…'))}`;
  };
  return entries
    .filter(({ text }) => text.trim() !== '')
    .map(shown)
    .join('\n\n');
}
