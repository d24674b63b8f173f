import type {
  NewSessionResponse,
  SessionConfigOption,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import type { ChatSetting } from '../chat/chat-view';

/** `models` is from a draft of the protocol, which agents still follow. */
export type SessionOptions = Omit<NewSessionResponse, 'sessionId'> & {
  readonly models?: {
    readonly currentModelId: string;
    readonly availableModels: readonly { readonly modelId: string; readonly name: string }[];
  } | null;
};

interface Setting extends ChatSetting {
  readonly category: string | null;
  /** Returns the request that changes this setting, without the session id. */
  request(value: string): [method: string, params: object];
}

/** A session's modes, models and other settings, in whichever of three ways the agent offers them. */
export class SessionChoices {
  all: Setting[] = [];

  get mode(): ChatSetting | undefined {
    return this.all.find(({ category, id }) => category === 'mode' || id === 'mode');
  }

  load({ configOptions, modes, models }: SessionOptions): void {
    if (configOptions?.length) return void (this.all = configOptions.flatMap(settingOf));
    if (modes) {
      this.all.push({
        id: 'mode',
        name: 'Mode',
        category: 'mode',
        current: modes.currentModeId,
        options: modes.availableModes.map(({ id, name }) => ({ value: id, name })),
        request: (modeId) => ['session/set_mode', { modeId }],
      });
    }
    if (models) {
      this.all.push({
        id: 'model',
        name: 'Model',
        category: 'model',
        current: models.currentModelId,
        options: models.availableModels.map(({ modelId, name }) => ({ value: modelId, name })),
        request: (modelId) => ['session/set_model', { modelId }],
      });
    }
  }

  applyUpdate(update: SessionUpdate): void {
    if (update.sessionUpdate === 'config_option_update') this.load(update);
    if (update.sessionUpdate === 'current_mode_update')
      this.set(this.mode?.id, update.currentModeId);
  }

  set(id: string | undefined, current: string): void {
    this.all = this.all.map((each) => (each.id === id ? { ...each, current } : each));
  }
}

function settingOf(option: SessionConfigOption): Setting[] {
  if (option.type !== 'select') return [];
  const { id, name, category = null, currentValue: current } = option;
  const options = option.options
    .flatMap((each) => ('group' in each ? each.options : [each]))
    .map(({ value, name }) => ({ value, name }));
  const request: Setting['request'] = (value) => [
    'session/set_config_option',
    { configId: id, value },
  ];
  return [{ id, name, category, current, options, request }];
}
