// The part of VS Code's API that the extension's commands use. Unit tests get it in place of `vscode`.

export interface Dialog {
  kind: 'pick' | 'input' | 'info' | 'warning' | 'error';
  title: string;
  choices: string[];
}

/** What the user has been shown, and their next answers: a label, a text, or `undefined` for Esc. */
export const user = {
  shown: [] as Dialog[],
  answers: [] as (string | undefined | (() => Promise<string>))[],
  clipboard: '',
};

const handlers = new Map<string, (...args: unknown[]) => unknown>();
export const contexts = new Map<string, unknown>();
export const statusItems = new Map<string, { text: string; visible: boolean }>();

export function reset() {
  Object.assign(user, { shown: [], answers: [], clipboard: '' });
  for (const map of [handlers, contexts, statusItems]) map.clear();
  handlers.set('setContext', (key, value) => contexts.set(key as string, value));
  workspace.isTrusted = true;
}

async function answer(kind: Dialog['kind'], title = '', items = []) {
  const labelOf = (item) => item.label ?? item.title ?? item;
  user.shown.push({ kind, title, choices: items.map(labelOf) });
  const next = user.answers.shift();
  const given = typeof next === 'function' ? await next() : next;
  if (kind === 'input' || given === undefined) return given;
  const item = items.find((each) => labelOf(each) === given);
  if (!item) throw new Error(`"${title}" does not offer "${given}".`);
  return item;
}

const message =
  (kind: Dialog['kind']) =>
  (text: string, ...rest) =>
    answer(kind, text, rest[0]?.modal ? rest.slice(1) : rest);

export const window = {
  visibleTextEditors: [],
  showQuickPick: (items, options) => answer('pick', options?.title ?? options?.placeHolder, items),
  showInputBox: ({ title }) => answer('input', title),
  showInformationMessage: message('info'),
  showWarningMessage: message('warning'),
  showErrorMessage: message('error'),
  createStatusBarItem(id: string) {
    const item = {
      text: '',
      visible: false,
      show: () => (item.visible = true),
      hide: () => (item.visible = false),
      dispose() {},
    };
    statusItems.set(id, item);
    return item;
  },
};

export const commands = {
  registerCommand(name: string, handler) {
    handlers.set(name, handler);
    return { dispose: () => handlers.delete(name) };
  },
  async executeCommand(name: string, ...args: unknown[]) {
    const handler = handlers.get(name);
    if (!handler) throw new Error(`There is no command ${name}.`);
    return await handler(...args);
  },
};

export const workspace = {
  isTrusted: true,
  workspaceFolders: [] as { uri: Uri }[],
  textDocuments: [],
  registerTextDocumentContentProvider: () => ({ dispose() {} }),
};

export const env = { clipboard: { writeText: (text: string) => (user.clipboard = text) } };
export const StatusBarAlignment = { Left: 1 };

export class Uri {
  scheme = 'file';
  fsPath = '';
  static file = (fsPath: string) => Uri.from({ fsPath });
  static from = (parts: object) => Object.assign(new Uri(), parts);
  toString = () => JSON.stringify(this);
}
