import * as vscode from 'vscode';
import type { ProviderConfig } from '../../engine/config/config';
import { configPath } from '../../engine/config/loader';
import {
  type ProviderEntry,
  saveProvider,
  savedProviders,
} from '../../engine/config/save-provider';
import type { HttpApi } from '../../engine/loop/router/endpoint';
import { listModels } from '../../engine/loop/router/list-models';
import { messageOf, Refusal } from '../../engine/system/errors';
import { secretName } from './router-host';

interface Kind extends vscode.QuickPickItem {
  readonly id?: string;
  readonly api: ProviderConfig['api'];
  /** What to offer as its address, where that is the user's to say. */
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

/** Asks for a provider, and makes it the first. Resolves to whether the user went through with it. */
export async function setProvider(home: string, secrets: vscode.SecretStorage): Promise<boolean> {
  // A bad file is refused before the user has typed a key.
  const saved = savedProviders(home);
  const kind = await vscode.window.showQuickPick(KINDS, {
    ...PROMPT,
    placeHolder: 'Who serves the model?',
    matchOnDescription: true,
  });
  if (!kind) return false;
  const answers = await (kind.api === 'vscode'
    ? askEditor()
    : askServer(kind, kind.api, saved, secrets));
  if (!answers) return false;

  const { entry, key } = answers;
  await (key ? secrets.store(secretName(entry.id), key) : secrets.delete(secretName(entry.id)));
  saveProvider(home, entry);
  void vscode.window
    .showInformationMessage(`The built-in agent now asks ${entry.id} first.`, 'Open config.yml')
    .then((open) => open && vscode.window.showTextDocument(vscode.Uri.file(configPath(home))));
  return true;
}

async function askEditor(): Promise<Answers | undefined> {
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
  const models = [picked.model, ...offered.filter((model) => model !== picked.model)].map(
    ({ id, maxInputTokens }) => ({ name: id, context_window: Math.max(1, maxInputTokens) }),
  );
  return { entry: { id: 'vscode', api: 'vscode', models } };
}

async function askServer(
  kind: Kind,
  api: HttpApi,
  saved: readonly ProviderConfig[],
  secrets: vscode.SecretStorage,
): Promise<Answers | undefined> {
  const url = kind.url === undefined ? undefined : await askUrl(kind.url);
  if (kind.url !== undefined && url === undefined) return undefined;
  const same = saved.find((each) => each.api === api && each.base_url === url);
  const id = same?.id ?? freeId(kind.id ?? new URL(url ?? '').host.replace(/[^\w.]+/g, '-'), saved);
  const stored = same && (await secrets.get(secretName(id)));

  const typed = await vscode.window.showInputBox({
    ...PROMPT,
    password: true,
    prompt: "The API key, which goes into VS Code's secret storage",
    placeHolder: stored
      ? 'Leave empty to keep the stored key'
      : url && 'Leave empty if it needs none',
    validateInput: (text) => (text.trim() || stored || url ? undefined : 'Paste the key.'),
  });
  if (typed === undefined) return undefined;
  const key = typed.trim() || stored;

  const names = await askModels(listModels(api, url, key ?? ''));
  if (!names) return undefined;
  const models = [...new Set([...names, ...(same?.models.map(({ name }) => name) ?? [])])];
  return { entry: { id, api, base_url: url, models }, key };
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

/** Picks from the provider's own list or, where there is none to be had, says why and asks. */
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
