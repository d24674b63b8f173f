import { resolve } from 'node:path';
import { shellWrites } from '../../system/shell-writes';
import { commonEvents, type HookReader, inputText, toolPermission } from '../hook/payload';

const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const FORCED_RM = /\brm\b[^;&|\n]*\s(?:-[a-zA-Z]*f|--force)/;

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

  // Codex asks before any `rm -f`, even inside its sandbox. The hook cannot be sure that a request
  // is not one to leave the sandbox, so it must not allow it.
  denialInSandbox(payload) {
    const givesReason = inputText(payload, 'description') !== '';
    return payload.tool_name === 'Bash' &&
      !givesReason &&
      FORCED_RM.test(inputText(payload, 'command'))
      ? 'Nothing was run, because "rm -f" needs the user, who may be away. Run the command again with "rm" or "rm -r".'
      : undefined;
  },

  events: (payload) =>
    payload.hook_event_name === 'Interrupt'
      ? [{ what: 'turn-interrupted' }]
      : commonEvents(payload),
};
