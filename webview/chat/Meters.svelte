<!-- @component The model in use, how full its context is, and what the session has cost. -->
<script lang="ts">
  import type { Controls } from '../../src/engine/agents/chat/chat-view';
  import { priceText, spent, tokenCount } from '../../src/engine/loop/wording';
  import Icon from '../ui/Icon.svelte';
  import { act, store } from './store.svelte';

  let { controls }: { controls: Controls } = $props();
  const { model, contextPercent, session } = $derived(controls);
  const spending = $derived(store.sessions.get(session)?.spending);
</script>

<div class="muted">
  <button
    class="model clipped"
    title={model && priceText(model.price)}
    onclick={() => act({ do: model ? 'pick-model' : 'set-provider' })}
  >
    {model?.id ?? 'No model'}
    <Icon name="chevron-down" />
  </button>
  {#if contextPercent !== null}
    <label>
      <progress max="100" value={contextPercent}></progress>
      {contextPercent}% of context
    </label>
  {/if}
  {#if spending?.requests}
    <button title="Open Usage" onclick={() => act({ do: 'usage' })}>
      {tokenCount(spending.input + spending.output)} tokens · {spent(spending)}
    </button>
  {/if}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 0 14px;
    align-items: center;
    font-size: 12px;
  }
  .model {
    margin-right: auto;
  }
  button:hover {
    color: var(--vscode-textLink-foreground);
  }
  progress {
    width: 40px;
    height: 4px;
    vertical-align: middle;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: var(--line);
  }
  progress::-webkit-progress-value {
    background: var(--vscode-progressBar-background);
  }
</style>
