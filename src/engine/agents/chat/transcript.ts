import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { fenced, stepParts } from '../../loop/sessions/export';
import { parseJsonLines, readText } from '../../system/files';
import { WAKE_PREFIX } from '../agent';
import type { ChatUpdate, TurnView } from '../built-in/chat-view';

/** A transcript is JSON lines of the updates that a chat was sent. It outlives its seat's folder. */
export function appendTranscript(path: string, updates: readonly ChatUpdate[]): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The first newline ends any line that a killed writer left unfinished.
  appendFileSync(path, updates.map((update) => `\n${JSON.stringify(update)}`).join(''));
}

/** A transcript for a person to read. Empty if the file is gone. */
export function chatMarkdown(path: string): string {
  const updates = parseJsonLines<ChatUpdate>(readText(path) ?? '');
  const turns = new Map<number, TurnView>();
  const bodies = new Map<number, string[]>();
  for (const update of updates) {
    if (update.type === 'turn') turns.set(update.turn.id, update.turn);
    if (update.type !== 'step') continue;
    bodies.set(update.turn, [...(bodies.get(update.turn) ?? []), ...stepParts(update.step)]);
  }
  const [first] = turns.values();
  const texts = [...turns.values()].flatMap(({ id, session, request, prompt, status, answer }) => {
    const isOwn = session === first?.session;
    const isWake = request.startsWith(WAKE_PREFIX);
    return [
      isOwn ? `## ${isWake ? 'Vis' : 'You'}` : '## To a sub-loop',
      isWake ? fenced(prompt, 'text') : request,
      `## ${isOwn ? 'Agent' : 'Sub-loop'}${status === 'complete' ? '' : ` (${status.replace('_', ' ')})`}`,
      ...(bodies.get(id) ?? []),
      bodies.get(id)?.includes(answer) ? '' : answer,
    ];
  });
  return texts.filter(Boolean).join('\n\n');
}
