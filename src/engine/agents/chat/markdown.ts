import { WAKE_PREFIX } from '../agent';
import type { ChatPart, TurnView } from './chat-view';
import { readTranscript } from './transcript';

/** A chat's transcript file as Markdown. It is empty if the file is gone. */
export function chatMarkdown(path: string): string {
  const turns = new Map<number, { turn: TurnView; parts: ChatPart[] }>();
  for (const update of readTranscript(path)) {
    if (update.type === 'turn') turns.set(update.turn.id, { turn: update.turn, parts: [] });
    if (update.type === 'part') turns.get(update.turn)?.parts.push(update.part);
  }
  const [first] = turns.values();
  const texts = [...turns.values()].flatMap(({ turn, parts }) => {
    const { session, request, prompt, status, answer } = turn;
    const isOwn = session === first?.turn.session;
    const isWake = request.startsWith(WAKE_PREFIX);
    return [
      isOwn ? `## ${isWake ? 'Vis' : 'You'}` : '## To a sub-loop',
      isWake ? fenced(prompt, 'text') : request,
      `## ${isOwn ? 'Agent' : 'Sub-loop'}${statusSuffix(status)}`,
      partsMarkdown(parts),
      parts.some((part) => part.is === 'text' && part.text === answer) ? '' : answer,
    ];
  });
  return texts.filter(Boolean).join('\n\n');
}

/** Every agent's transcript is rendered through this. */
export function partsMarkdown(parts: readonly ChatPart[]): string {
  return parts
    .flatMap(paragraphsOf)
    .filter((text) => text.trim() !== '')
    .join('\n\n');
}

export function statusSuffix(status: string): string {
  return status === 'complete' || status === 'completed' ? '' : ` (${status.replace('_', ' ')})`;
}

function paragraphsOf(part: ChatPart): string | string[] {
  switch (part.is) {
    case 'thinking':
      return [];
    case 'text':
      return part.text;
    case 'note':
    case 'user':
      return part.text.trim() && part.text.replace(/^/gm, '> ');
    case 'plan':
      return part.entries
        .map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${text}`)
        .join('\n');
    case 'tool':
      if (part.language) return [fenced(part.input, part.language), fenced(part.output, 'text')];
      return [
        part.title && `Tool${statusSuffix(part.status)}:`,
        fenced([...new Set([part.title, part.input])].join('\n'), 'text'),
        ...part.diffs.map(({ patch }) => fenced(patch, 'diff')),
        fenced(part.output, 'text'),
      ];
  }
}

function fenced(text: string, language: string): string {
  const runs = text.match(/`{3,}/g) ?? [];
  const fence = `${runs.reduce((longest, run) => (run > longest ? run : longest), '``')}\``;
  return text.trim() && `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}
