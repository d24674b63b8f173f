import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside } from '../../system/paths';
import { shellWrites } from '../../system/shell-writes';
import { shQuoted } from '../../system/text';
import { resolveLinks } from '../hook/gate';
import { commonEvents, type HookReader, inputText } from '../hook/payload';
import { claudeAllowDecision, claudePermission } from './permission';

const EDIT_TOOLS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

export const claudeHook: HookReader = {
  permission: claudePermission,
  allowDecision: claudeAllowDecision,
  blocksDialog: false,

  writes(payload) {
    const { tool_name: tool = '', cwd } = payload;
    if (tool === 'Bash') return shellWrites(inputText(payload, 'command'), cwd);
    const file = inputText(payload, 'file_path') || inputText(payload, 'notebook_path');
    return EDIT_TOOLS.includes(tool) && file ? [resolve(cwd, file)] : [];
  },

  inSandbox(payload, { writable, confinesEveryCommand }) {
    // Claude Code would still ask about sandboxed commands that it cannot parse.
    if (payload.tool_name === 'Bash') {
      if (payload.tool_input?.dangerouslyDisableSandbox) return 'ask';
      return confinesEveryCommand ? 'allow' : undefined;
    }
    // Its edit tools run outside the sandbox, and a rule of the user's may allow them anywhere.
    const isWritable = (path: string): boolean =>
      writable.some((each) => isInside(each, resolveLinks(path)));
    return this.writes(payload).every(isWritable) ? undefined : 'ask';
  },

  // Otherwise all the user's seats have one `$TMPDIR`, and overwrite each other's files in it.
  // Claude Code runs this file before each command, and ignores a long `CLAUDE_CODE_TMPDIR`.
  startInSandbox(scratch) {
    const { CLAUDE_ENV_FILE: file } = process.env;
    if (file) appendFileSync(file, `export TMPDIR=${shQuoted(scratch)}\n`);
  },

  events(payload) {
    const { hook_event_name: event, tool_name: tool = '', prompt } = payload;
    if (event === 'PostToolUseFailure') return [{ what: 'tool-ended', tool }];
    if (event === 'StopFailure') {
      const { error: code, last_assistant_message: message } = payload;
      return [{ what: 'turn-failed', error: message || (code ?? ''), code }];
    }
    // A `/loop` or a schedule also sends prompts, and the payload then names the source.
    const own = prompt?.startsWith('<task-notification>') || (payload.source ?? 'user') !== 'user';
    if (event === 'UserPromptSubmit' && own) return [{ what: 'prompted', by: 'agent' }];
    const plan = event === 'PreToolUse' && tool === 'ExitPlanMode' && inputText(payload, 'plan');
    return [...commonEvents(payload), ...(plan ? [{ what: 'planned', plan } as const] : [])];
  },
};
