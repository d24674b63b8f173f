import { resolve } from 'node:path';
import { shellWrites } from '../../system/shell-writes';
import { commonEvents, type HookReader, inputText, toolPermission } from '../hook/payload';

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export const codexHook: HookReader = {
  permission: (payload) =>
    payload.tool_name === 'apply_patch'
      ? { kind: 'edit', tool: payload.tool_name, subject: inputText(payload, 'command') }
      : toolPermission(payload),
  blocksDialog: true,

  writes(payload) {
    const { tool_name: tool, cwd } = payload;
    const command = inputText(payload, 'command');
    if (tool === 'Bash') return shellWrites(command, cwd);
    if (tool !== 'apply_patch') return [];
    return [...command.matchAll(PATCHED_FILE)].map(([, file = '']) => resolve(cwd, file.trim()));
  },

  events: (payload) =>
    payload.hook_event_name === 'Interrupt'
      ? [{ what: 'turn-interrupted' }]
      : commonEvents(payload),
};
