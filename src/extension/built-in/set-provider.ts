import * as vscode from 'vscode';
import { baseUrl, type HttpApi } from '../../engine/built-in/router/api/endpoint';
import { listModels } from '../../engine/built-in/router/api/list-models';
import { keyOf } from '../../engine/built-in/router/keys/key';
import { KeyCommand } from '../../engine/built-in/router/keys/key-command';
import type { Runtime } from '../../engine/built-in/runtime';
import type { ProviderConfig } from '../../engine/config/config';
import { configPath } from '../../engine/config/loader';
import {
  type ProviderEntry,
  savedProviders,
  saveProvider,
} from '../../engine/config/save-provider';
import { messageOf, Refusal } from '../../engine/system/errors';
import { counted } from '../../engine/system/text';
import { escapeLabel } from '../escape-label';
import { routerHost } from './editor-model';
import { secretName } from './secrets';

interface Kind extends vscode.QuickPickItem {
  readonly id?: string;
  readonly api: ProviderConfig['api'];
  /** The suggested URL, for a provider whose address the user enters. */
  readonly url?: string;
}

interface Answers {
  readonly entry: ProviderEntry;
  readonly key?: string;
}

const TITLE = 'Set Provider';
const PROMPT = { title: TITLE, ignoreFocusOut: true };
const KINDS: readonly Kind[] = [
  { id: 'anthropic', api: 'anthropic', label: 'Anthropic', description: 'Claude, with an API key' },
  { id: 'openai', api: 'openai', label: 'OpenAI', description: 'GPT, with an API key' },
  { id: 'google', api: 'google', label: 'Google', description: 'Gemini, with an API key' },
  {
    id: 'vscode',
    api: 'vscode',
    label: 'VS Code',
    description: "Copilot, or another of the editor's models",
  },
  {
    id: 'ollama',
    api: 'openai-compatible',
    label: 'Ollama',
    description: 'A local model',
    url: 'http://localhost:11434/v1',
  },
  {
    api: 'openai-compatible',
    label: 'OpenAI-compatible server',
    description: 'llama.cpp, vLLM, OpenRouter…',
    url: '',
  },
  {
    api: 'anthropic',
    label: 'Anthropic-compatible server',
    description: 'A gateway or proxy',
    url: '',
  },
];

/** Asks for a provider, and makes it the first. */
export async function setProvider(
  home: string,
  secrets: vscode.SecretStorage,
  runtime: Runtime,
): Promise<void> {
  // A bad file is refused before the user has typed a key.
  const saved = savedProviders(home);
  const kind = await vscode.window.showQuickPick(KINDS, {
    ...PROMPT,
    placeHolder: 'Who serves the model?',
    matchOnDescription: true,
  });
  if (!kind) return;
  const answers = await (kind.api === 'vscode'
    ? askEditor(saved)
    : askServer(kind, kind.api, saved, { home, secrets }));
  if (!answers) return;

  const { entry, key } = answers;
  if (key) await secrets.store(secretName(entry.id), key);
  // A key left by an earlier provider of this name must not be sent to the new address.
  else if (!saved.some(({ id }) => id === entry.id)) await secrets.delete(secretName(entry.id));
  saveProvider(home, { ...entry, hasNewKey: Boolean(key) });
  runtime.changes.emit();
  void announce(entry.id, home, runtime);
}

/** Tells the user which provider is now asked first, since other settings may override the new one. */
async function announce(id: string, home: string, runtime: Runtime): Promise<void> {
  const { sessions } = runtime.store;
  const root = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? home;
  const [first] = runtime.settings(root).router.models();
  const pinned = sessions.list().filter(({ model }) => model && model !== first?.id);
  const [open, unpin] = ['Open config.yml', 'Use It There Too'];
  const but = `, except in ${counted(pinned.length, 'session')} where you picked a model`;
  const choice = await (first?.provider === id
    ? vscode.window.showInformationMessage(
        `The built-in agent now asks ${id} first${pinned.length > 0 ? but : ''}.`,
        ...(pinned.length > 0 ? [unpin, open] : [open]),
      )
    : vscode.window.showWarningMessage(
        escapeLabel(
          `${id} is saved, but "models" in config.yml or vis.yml still puts ${first?.id} first.`,
        ),
        open,
      ));
  if (choice === open) await vscode.window.showTextDocument(vscode.Uri.file(configPath(home)));
  if (choice !== unpin) return;
  for (const session of pinned) sessions.setModel(session.id, null);
  runtime.changes.emit();
}

async function askEditor(saved: readonly ProviderConfig[]): Promise<Answers | undefined> {
  const offered = await vscode.lm.selectChatModels();
  if (offered.length === 0) {
    throw new Refusal(
      'VS Code offers no language model. Sign in to GitHub Copilot, then try again.',
    );
  }
  const picked = await vscode.window.showQuickPick(
    offered.map((model) => ({ label: model.name, description: model.vendor, model })),
    { ...PROMPT, placeHolder: 'Which model should answer?' },
  );
  if (!picked) return undefined;
  const same = saved.find(({ api }) => api === 'vscode');
  const models = [picked.model, ...offered.filter((model) => model !== picked.model)].map(
    ({ vendor, id, maxInputTokens }) => {
      // A name that was saved without its vendor stays, with its settings, while it is unambiguous.
      const isKnown =
        same?.models.some(({ name }) => name === id) &&
        offered.filter((model) => model.id === id).length === 1;
      return {
        name: isKnown ? id : `${vendor}/${id}`,
        context_window: Math.max(1, maxInputTokens),
      };
    },
  );
  return { entry: { id: same?.id ?? freeId('vscode', saved), api: 'vscode', models } };
}

async function askServer(
  kind: Kind,
  api: HttpApi,
  saved: readonly ProviderConfig[],
  { home, secrets }: { home: string; secrets: vscode.SecretStorage },
): Promise<Answers | undefined> {
  const url = kind.url === undefined ? undefined : await askUrl(kind.url);
  if (kind.url !== undefined && url === undefined) return undefined;
  const same = saved.find(
    (each) => each.api === api && baseUrl(api, each.base_url) === baseUrl(api, url),
  );
  const id = same?.id ?? freeId(kind.id ?? new URL(url ?? '').host.replace(/[^\w.]+/g, '-'), saved);
  const stored = same && (await secrets.get(secretName(id)));
  const hasKey = Boolean(stored || same?.api_key || same?.api_key_command);

  const typed = await vscode.window.showInputBox({
    ...PROMPT,
    password: true,
    prompt: "The API key, which goes into VS Code's secret storage",
    placeHolder: hasKey
      ? 'Leave empty to keep the key that it has'
      : url && 'Leave empty if it needs none',
    validateInput: (text) => (text.trim() || same || url ? undefined : 'Paste the key.'),
  });
  if (typed === undefined) return undefined;
  const key = typed.trim();

  const options = { home, env: process.env };
  const command = same?.api_key_command && new KeyCommand(same.api_key_command, options, Date.now);
  const inUse = async (): Promise<string> =>
    key ||
    (same ? keyOf(same, api, { ...options, host: routerHost(secrets) }, command || undefined) : '');
  const names = await askModels(inUse().then((given) => listModels(api, url, given)));
  if (!names) return undefined;
  const models = [...new Set([...names, ...(same?.models.map(({ name }) => name) ?? [])])];
  return { entry: { id, api, base_url: same ? undefined : url, models }, key };
}

async function askUrl(value: string): Promise<string | undefined> {
  const url = await vscode.window.showInputBox({
    ...PROMPT,
    value,
    prompt: "The server's address",
    placeHolder: 'http://localhost:8080/v1',
    validateInput: (text) =>
      /^\s*https?:\/\//.test(text) && URL.canParse(text)
        ? undefined
        : 'Type an http:// or https:// URL.',
  });
  return url?.trim();
}

/** Lets the user pick from the provider's models or, if it lists none, type their names. */
async function askModels(listing: Promise<string[]>): Promise<string[] | undefined> {
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: 'Asking for its models…',
  };
  const listed = await vscode.window.withProgress(progress, () => listing.catch(messageOf));
  if (typeof listed !== 'string' && listed.length > 0) {
    const placeHolder = 'Which model should answer? Run this again to add another.';
    const picked = await vscode.window.showQuickPick(listed, { ...PROMPT, placeHolder });
    return picked === undefined ? undefined : [picked];
  }
  const split = (text: string): string[] => text.split(/[,\s]+/).filter(Boolean);
  const typed = await vscode.window.showInputBox({
    ...PROMPT,
    prompt: `${typeof listed === 'string' ? listed : 'It lists no model.'} To save it anyway, name its models.`,
    validateInput: (text) => (split(text).length > 0 ? undefined : 'Name a model.'),
  });
  return typed === undefined ? undefined : split(typed);
}

function freeId(wanted: string, saved: readonly ProviderConfig[]): string {
  let id = wanted;
  for (let n = 2; saved.some((each) => each.id === id); n++) id = `${wanted}-${n}`;
  return id;
}
