import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathsIn, readJsonOrSkip, writeJson } from '../../system/files';
import { oneLine } from '../../system/text';
import { WAKE_PREFIX } from '../agent';
import { transcriptFile } from '../chat/transcript';
import type { AcpLaunchConfig } from './protocol';
import { usageFile } from './usage-counter';

/** What it takes to list and reopen an ACP agent's chat, long after its seat is gone. */
export interface SavedChat {
  readonly id: string;
  readonly agent: string;
  readonly root: string;
  readonly cwd: string;
  readonly transcript: string;
  /** The start of the user's first message. */
  readonly title: string | null;
  /** In epoch milliseconds. */
  readonly updated: number;
}

/** `home` is `~/.vis`. */
export function savedChatFile(home: string, id: string): string {
  return join(home, 'chats', `${id}.json`);
}

/** Call this as each turn begins. */
export function saveChat(config: AcpLaunchConfig, request: string): void {
  const { savedChat: path, conversation: id, agent, launch, transcript } = config;
  if (path === undefined) return;
  const own = request.startsWith(WAKE_PREFIX) ? null : oneLine(request, 80);
  const title = readJsonOrSkip<SavedChat>(path)?.title ?? (own || null);
  const { root, cwd } = launch;
  const chat = { id, agent: agent.name, root, cwd, transcript, title, updated: Date.now() };
  writeJson(path, chat satisfies SavedChat);
}

/** The latest first. */
export function savedChats(home: string): SavedChat[] {
  return pathsIn(join(home, 'chats'))
    .filter((path) => path.endsWith('.json'))
    .flatMap((path) => readJsonOrSkip<SavedChat>(path) ?? [])
    .sort((a, b) => b.updated - a.updated);
}

/** Deletes Vis's copy of the conversation. The agent keeps its own. */
export function deleteChat(home: string, id: string): void {
  const transcript = transcriptFile(home, id);
  for (const path of [transcript, usageFile(transcript), savedChatFile(home, id)])
    rmSync(path, { force: true });
}
