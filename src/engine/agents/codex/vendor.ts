import { join } from 'node:path';
import { isInside } from '../../system/paths';
import { lastRows } from '../terminal/transcript';
import { PERMISSION_TIMEOUT_S, type Vendor } from '../terminal/vendor';
import { codexHook } from './hook';
import { modeChosenIn, PLACEHOLDERS, prepareSandbox, sandboxGaps } from './sandbox';
import { codexScreen } from './screen';
import { type CodexRow, codexTranscript } from './transcript';

/** The user reviews these hooks once. Codex asks again if they or the command change. */
const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'Stop',
  'Interrupt',
];
const TITLE = 'tui.terminal_title=["activity","run-state","context-used"]';
/**
 * The environment already comes from a login shell. A second one would rebuild the PATH, which on
 * macOS puts the system's own `vis` first.
 */
const NO_LOGIN = 'allow_login_shell=false';
/** Each of these offers is a dialog that would stop the agent until somebody answers it. */
const NO_OFFERS = ['check_for_update_on_startup=false', 'notice.hide_rate_limit_model_nudge=true'];
const TRANSCRIPT_TAIL_BYTES = 64 * 1024;

export const codex: Vendor = {
  tested: '0.177.3',
  screen: codexScreen,
  hook: codexHook,
  transcript: codexTranscript,
  errorCodes: {
    usage_limit_exceeded: 'unavailable',
    rate_limit_exceeded: 'unavailable',
    server_overloaded: 'unavailable',
    policy_capacity_unavailable: 'unavailable',
    internal_server_error: 'unavailable',
    response_stream_connection_failed: 'unavailable',
    response_stream_disconnected: 'unavailable',
    session_budget_exceeded: 'limit',
    api_key_spend_limit_exceeded: 'limit',
    project_spend_limit_exceeded: 'limit',
    organization_spend_limit_exceeded: 'limit',
    context_window_exceeded: 'lasting',
    model_not_found: 'lasting',
    unauthorized: 'lasting',
    bad_request: 'lasting',
    invalid_prompt: 'lasting',
  },
  modes: {
    flags: ['--ask-for-approval', '-a'],
    values: ['on-request', 'never'],
    sandbox: ['--sandbox', '-s'],
    switches: ['--full-auto', '--yolo', '--dangerously-bypass-approvals-and-sandbox'],
    argsThatAsk: ['--ask-for-approval', 'on-request', '--sandbox', 'workspace-write'],
  },
  modeChosenIn,
  sandboxGaps,
  placeholders: PLACEHOLDERS,

  args(launch, { hook, variables, sandbox }, args) {
    const { root, cwd, resume } = launch;
    const hooks = (more = ''): string =>
      `[{hooks=[{type="command",command=${JSON.stringify(hook)}${more}}]}]`;
    const settings = [
      ...EVENTS.map((event) => `hooks.${event}=${hooks()}`),
      `hooks.PermissionRequest=${hooks(`,timeout=${PERMISSION_TIMEOUT_S}`)}`,
      // The user's policy may drop all variables, and the agent's `vis` would then act as the user.
      ...Object.entries(variables).map(
        ([name, value]) => `shell_environment_policy.set.${name}=${JSON.stringify(value)}`,
      ),
      TITLE,
      NO_LOGIN,
      ...NO_OFFERS,
    ];
    return [
      ...(resume === null ? [] : ['resume', resume]),
      ...settings.flatMap((setting) => ['-c', setting]),
      // A fork's sandbox would not let the agent write to the record.
      ...(sandbox || isInside(cwd, root) ? [] : ['--add-dir', join(root, '.vis')]),
      ...args,
      // Last, so that no setting among the user's arguments replaces one of these.
      ...(sandbox ? prepareSandbox(launch, sandbox) : []),
    ];
  },

  hooksStartAt: 'firstTurn',
  hooksAdvice: 'Start Codex again, and trust the hooks when it asks you to review them.',

  unreportedError({ transcript }) {
    const rows = lastRows<CodexRow>(transcript, TRANSCRIPT_TAIL_BYTES);
    const error = rows.findLast(({ payload }) => payload?.type?.startsWith('task_'))?.payload
      ?.error;
    if (!error) return null;
    const { message = 'an error ended the turn', codex_error_info: info } = error;
    // A code that carries details is the only key of an object.
    return { error: message, code: typeof info === 'string' ? info : Object.keys(info ?? {})[0] };
  },

  dialogs: [
    [/Hooks need review/, "Codex asks you once to trust Vis's hooks, which bring it its work"],
    [/trust this folder/i, 'Codex asks whether you trust this folder'],
  ],

  exitAdvice: (lastPrinted) =>
    lastPrinted.includes('--add-dir')
      ? 'Codex may not write in this repository. Start it there once and trust the folder, or take "--sandbox read-only" from its settings'
      : undefined,
};
