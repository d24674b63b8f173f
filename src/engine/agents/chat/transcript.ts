import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { fenced, stepParts } from '../../built-in/sessions/export';
import { parseJsonLines, readText } from '../../system/files';
import { WAKE_PREFIX } from '../agent';
import type { ChatUpdate, ChatPart, TurnView } from './chat-view';

/** A transcript is JSON lines of the updates that a chat was sent. It outlives its seat's folder. */
export function appendTranscript(path: string, updates: readonly ChatUpdate[]): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The first newline ends any line that a killed writer left unfinished.
  const lines = updates.map((update) => `\n${JSON.stringify(update)}`);
  appendFileSync(path, lines.join(''), { mode: 0o600 });
}

/** The last word on each thing in a transcript, in the order of their first. */
export function readTranscript(path: string): ChatUpdate[] {
  const latest = new Map<string, ChatUpdate>();
  for (const update of parseJsonLines<ChatUpdate>(readText(path) ?? '')) {
    if (update.type === 'step') latest.set(`${update.turn} step ${update.step.step}`, update);
    if (update.type === 'part') latest.set(`${update.turn} part ${update.index}`, update);
    if (update.type === 'turn') latest.set(`${update.turn.id}`, update);
  }
  return [...latest.values()];
}

/** The same for a chat. A turn with no end was cut off, but for the last if that `isRunning`. */
export function pastTurns(path: string, isRunning: boolean): ChatUpdate[] {
  const updates = readTranscript(path);
  const current = isRunning && updates.findLast(({ type }) => type === 'turn');
  return updates.map((update) =>
    update.type === 'turn' && update.turn.status === 'running' && update !== current
      ? { ...update, turn: { ...update.turn, status: 'interrupted' } }
      : update,
  );
}

/** A transcript for a person to read. Empty if the file is gone. */
export function chatMarkdown(path: string): string {
  const turns: TurnView[] = [];
  const bodies = new Map<number, string[]>();
  for (const update of readTranscript(path)) {
    if (update.type === 'turn') turns.push(update.turn);
    if (update.type !== 'step' && update.type !== 'part') continue;
    const body = bodies.get(update.turn) ?? [];
    body.push(...(update.type === 'step' ? stepParts(update.step) : [partMarkdown(update.part)]));
    bodies.set(update.turn, body);
  }
  const texts = turns.flatMap(({ id, session, request, prompt, status, answer }) => {
    const isOwn = session === turns[0]?.session;
    const isWake = request.startsWith(WAKE_PREFIX);
    const ending = status === 'complete' ? '' : ` (${status.replace('_', ' ')})`;
    return [
      isOwn ? `## ${isWake ? 'Vis' : 'You'}` : '## To a sub-loop',
      isWake ? fenced(prompt, 'text') : request,
      `## ${isOwn ? 'Agent' : 'Sub-loop'}${ending}`,
      ...(bodies.get(id) ?? []),
      bodies.get(id)?.includes(answer) ? '' : answer,
    ];
  });
  return texts.filter(Boolean).join('\n\n');
}

export function partMarkdown(part: ChatPart): string {
  switch (part.is) {
    case 'thinking':
      return '';
    case 'text':
      return part.text;
    case 'note':
      return part.text.replace(/^/gm, '> ');
    case 'plan':
      return part.entries
        .map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${text}`)
        .join('\n');
    case 'tool':
      return [
        `Tool${part.status === 'completed' ? '' : ` (${part.status.replace('_', ' ')})`}:`,
        fenced([...new Set([part.title, part.input])].join('\n'), 'text'),
        ...part.diffs.map(({ patch }) => fenced(patch, 'diff')),
        fenced(part.output, 'text'),
      ]
        .filter(Boolean)
        .join('\n\n');
  }
}
