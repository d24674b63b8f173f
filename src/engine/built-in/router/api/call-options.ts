import { getModelCapabilities } from '@ai-sdk/anthropic/internal';
import type { JSONObject, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import type { ReasoningLevel } from '../../../config/config';
import type { ConfiguredModel } from '../catalog';
import type { ModelRequest } from '../types';
import { toPrompt } from './prompt';

type Level = Exclude<ReasoningLevel, 'off'>;

const THINKING_TOKENS: Record<Level, number> = { low: 2048, medium: 8192, high: 24_576 };

/** The models known to take a reasoning level. Others would refuse the request. */
const REASONS = /^(claude-(3-7|[a-z]+-([4-9]|\d\d))|o\d|gpt-[5-9](?!.*chat)|gemini-(2\.5|[3-9]))/;
/** The Claude and Gemini models that take a token budget. Later ones take a level. */
const TAKES_BUDGET = /^(claude-(3|[a-z]+-4(-[015]|-\d{8})?(-\d{8})?$)|gemini-2)/;

/** Anthropic requires a limit, and counts all of it against the context window. */
const CLAUDE_OUTPUT_TOKENS = 32_000;
const UNKNOWN_OUTPUT_TOKENS = 8192;

/** Translates a request into the options for one model. */
export function callOptions(
  candidate: ConfiguredModel,
  request: ModelRequest,
): LanguageModelV3CallOptions {
  const { tool } = request;
  return {
    prompt: toPrompt(request.messages, candidate.info.id),
    tools: tool && [
      {
        type: 'function',
        name: tool.name,
        description: tool.description,
        inputSchema: tool.schema,
      },
    ],
    temperature: request.temperature,
    maxOutputTokens: outputLimit(candidate),
    providerOptions: reasoningOptions(candidate, request),
  };
}

function outputLimit({ provider, model }: ConfiguredModel): number | undefined {
  if (model.max_output_tokens || provider.api !== 'anthropic') return model.max_output_tokens;
  const { isKnownModel, maxOutputTokens } = getModelCapabilities(model.name);
  return isKnownModel ? Math.min(maxOutputTokens, CLAUDE_OUTPUT_TOKENS) : UNKNOWN_OUTPUT_TOKENS;
}

function reasoningOptions(
  { provider, model }: ConfiguredModel,
  { reasoning = 'off', effort: exact }: ModelRequest,
): Record<string, JSONObject> {
  const reasons = model.reasoning ?? REASONS.test(model.name);
  const effort = reasons ? (exact ?? (reasoning === 'off' ? undefined : reasoning)) : undefined;
  // Nothing is left on OpenAI's servers: reasoning comes back encrypted, and is sent again.
  if (provider.api === 'openai') {
    const summary = effort ? { reasoningEffort: effort, forceReasoning: true } : {};
    return { openai: { store: false, ...summary } };
  }
  if (!effort) return {};
  const level = effort === 'low' || effort === 'medium' ? effort : 'high';
  const budget = TAKES_BUDGET.test(model.name) ? THINKING_TOKENS[level] : undefined;
  switch (provider.api) {
    case 'anthropic':
      return {
        anthropic: budget
          ? { thinking: { type: 'enabled', budgetTokens: budget } }
          : { thinking: { type: 'adaptive' }, effort },
      };
    case 'google': {
      const depth = budget ? { thinkingBudget: budget } : { thinkingLevel: level };
      return { google: { thinkingConfig: { includeThoughts: true, ...depth } } };
    }
    case 'openai-compatible':
      return { compatible: { reasoningEffort: effort } };
    case 'vscode':
      return {};
  }
}
