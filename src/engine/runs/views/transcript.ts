import { chatMarkdown } from '../../agents/chat/markdown';
import { VENDORS } from '../../agents/registry';
import { vendorMarkdown } from '../../agents/terminal/transcript';
import type { AgentSession } from '../model/attempt';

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
    let body = '';
    if (transcript) body = reader ? vendorMarkdown(reader, transcript) : chatMarkdown(transcript);
    else if (!reader) body = await builtInSession(conversation ?? '');
    return `# ${seat}${reviews ? ', reviewing' : ''}\n\n${body || 'Its agent no longer has this transcript.'}`;
  });
  return (await Promise.all(parts)).join('\n\n');
}
