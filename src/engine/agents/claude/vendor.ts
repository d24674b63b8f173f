import { join } from 'node:path';
import { writeJson } from '../../system/files';
import { isInside } from '../../system/paths';
import { lastRows } from '../terminal/transcript';
import { PERMISSION_TIMEOUT_S, type Vendor } from '../terminal/vendor';
import { claudeHook } from './hook';
import {
  defaultModeFile,
  PLACEHOLDERS,
  prepareSandbox,
  sandboxGaps,
  settingSources,
} from './sandbox';
import { claudeScreen } from './screen';
import { type ClaudeRow, claudeTranscript } from './transcript';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'StopFailure',
];
const SHELLS = process.platform === 'win32' ? ['Bash', 'PowerShell'] : ['Bash'];
const ACCEPT_EDITS = ['--permission-mode', 'acceptEdits'];
const HOOK_TIMEOUT_S = 10;
const DEFAULT_WINDOW = 200_000;
/** Claude Code compacts at this size and reports it as 100%, whatever the model's window is. */
const COMPACTS_AT = 400_000;
const TRANSCRIPT_TAIL_BYTES = 256 * 1024;

export const claude: Vendor = {
  tested: '2.1.358',
  screen: claudeScreen,
  hook: claudeHook,
  transcript: claudeTranscript,
  errorCodes: {
    rate_limit: 'unavailable',
    overloaded: 'unavailable',
    server_error: 'unavailable',
    max_output_tokens: 'passing',
    billing_error: 'limit',
    authentication_failed: 'lasting',
    oauth_org_not_allowed: 'lasting',
    invalid_request: 'lasting',
    model_not_found: 'lasting',
  },
  modes: {
    flags: ['--permission-mode'],
    values: ['manual', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions'],
    sandbox: [],
    switches: ['--dangerously-skip-permissions'],
    argsThatAsk: ACCEPT_EDITS,
  },
  modeChosenIn: (_, variables) => defaultModeFile(variables),
  sandboxGaps,
  placeholders: PLACEHOLDERS,

  // Hooks and permissions given this way are added to the user's own, for this launch only.
  args(launch, { hook: command, sandbox }, args) {
    const { folder, root, cwd, allowed, resume } = launch;
    const confined = sandbox && prepareSandbox(launch, sandbox);
    const hooks = (timeout: number): object[] => [
      { hooks: [{ type: 'command', command, timeout }] },
    ];
    const path = join(folder, 'claude-settings.json');
    writeJson(path, {
      hooks: {
        ...Object.fromEntries(EVENTS.map((event) => [event, hooks(HOOK_TIMEOUT_S)])),
        PermissionRequest: hooks(PERMISSION_TIMEOUT_S),
      },
      // Otherwise ← in the empty box would move the conversation out of its seat.
      disableAgentView: true,
      permissions: {
        allow: allowed.flatMap((start) =>
          SHELLS.flatMap((shell) => [`${shell}(${start})`, `${shell}(${start} *)`]),
        ),
        // An agent in a fork must write to the record too. With `--add-dir`, Claude would load skills
        // from there, and ask for trust whenever Codex's sandbox has put an empty `.git` in it.
        additionalDirectories: isInside(cwd, root) ? [] : [join(root, '.vis')],
      },
      // In the mode `sandboxed`, this replaces the whole of `permissions`.
      ...confined,
      // The title is how Vis tells a long turn from one that Esc has ended.
      env: { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '0' },
    });
    return [
      ...(sandbox ? [...ACCEPT_EDITS, ...settingSources(launch)] : []),
      '--settings',
      path,
      ...(resume === null ? [] : ['--resume', resume]),
      ...args,
    ];
  },

  hooksStartAt: 'firstBox',
  hooksAdvice:
    'Remove "disableAllHooks" from your Claude settings, and "--bare" or "--settings" from ' +
    'its arguments, and start Claude again.',

  dialogs: [[/trust this folder/i, 'Claude asks whether you trust this folder']],

  // This is read from the transcript, because a status line from Vis would replace the user's.
  contextPercent({ transcript, window = DEFAULT_WINDOW }) {
    const last = lastRows<ClaudeRow>(transcript, TRANSCRIPT_TAIL_BYTES).findLast(
      ({ subtype, message }) => subtype === 'compact_boundary' || message?.usage?.output_tokens,
    );
    const tokens = (last && claudeTranscript.replyOf(last)?.input) ?? 0;
    return Math.min(Math.round((100 * tokens) / Math.min(window, COMPACTS_AT)), 100);
  },
};
