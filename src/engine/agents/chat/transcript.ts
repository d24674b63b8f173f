import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseJsonLines, readText } from '../../system/files';
import type { ChatUpdate } from './chat-view';
import { type StepContent, stepUpdates } from './steps';

/** The built-in agent writes each step as one line. */
type TranscriptLine =
  ChatUpdate | { readonly type: 'step'; readonly turn: number; readonly step: StepContent };

/** `home` is `~/.vis`. */
export function transcriptFile(home: string, conversation: string): string {
  return join(home, 'transcripts', `${conversation}.jsonl`);
}

/** A transcript is JSON lines of the updates that a chat was sent. It outlives its seat's folder. */
export function appendTranscript(path: string, updates: readonly TranscriptLine[]): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The first newline ends any line that a killed writer left unfinished.
  const lines = updates.map((update) => `\n${JSON.stringify(update)}`);
  appendFileSync(path, lines.join(''), { mode: 0o600 });
}

/** The latest version of each turn and part, in the order in which they first appeared. */
export function readTranscript(path: string): ChatUpdate[] {
  const updates = parseJsonLines<TranscriptLine>(readText(path) ?? '').flatMap(
    (line): ChatUpdate[] => (line.type === 'step' ? stepUpdates(line.turn, line.step) : [line]),
  );
  const latest = new Map<string, ChatUpdate>();
  for (const update of updates) {
    if (update.type === 'part') latest.set(`${update.turn} ${update.index}`, update);
    if (update.type === 'turn') latest.set(`${update.turn.id}`, update);
  }
  return [...latest.values()];
}

/** Marks unfinished turns as interrupted, except the last one if it `isRunning`. */
export function pastTurns(path: string, isRunning: boolean): ChatUpdate[] {
  const updates = readTranscript(path);
  const current = isRunning && updates.findLast(({ type }) => type === 'turn');
  return updates.map((update) =>
    update.type === 'turn' && update.turn.status === 'running' && update !== current
      ? { ...update, turn: { ...update.turn, status: 'interrupted' } }
      : update,
  );
}
