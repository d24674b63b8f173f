<!-- @component The model in use, how full its context is, and what the session has cost. -->
<script lang="ts">
  import type { ChatControls } from '../../src/engine/agents/chat/chat-view';
  import { priceText, spent, tokenCount, tokensUsed } from '../../src/engine/built-in/wording';
  import { dollars } from '../../src/engine/system/text';
  import Icon from '../ui/Icon.svelte';
  import { act, store } from './store.svelte';

  let { controls }: { controls: ChatControls } = $props();
  const { model, contextPercent, session, guest } = $derived(controls);
  const spending = $derived(store.sessions.get(session)?.spending);

  /** The selection only changes once the agent has confirmed it. */
  function choose(id: string, select: HTMLSelectElement, current: string): void {
    act({ do: 'choose', id, value: select.value });
    select.value = current;
  }
</script>

<div class="inline wrap small muted">
  {#if guest}
    <span class="model">
      {#each guest.choices as { id, name, current, options } (id)}
        <select
          aria-label={name}
          title={name}
          value={current}
          onchange={({ currentTarget }) => choose(id, currentTarget, current)}
        >
          {#each options as option, at (at)}<option value={option.value}>
              {option.name}
            </option>{/each}
        </select>
      {/each}
    </span>
  {:else}
    <button
      class="model clipped"
      title={model && priceText(model.price)}
      onclick={() => act({ do: model ? 'pick-model' : 'set-provider' })}
    >
      {model?.id ?? 'No model'}
      <Icon name="chevron-down" />
    </button>
  {/if}
  {#if contextPercent !== null}
    <label>
      <progress max="100" value={contextPercent}></progress>
      {contextPercent}% of context
    </label>
  {/if}
  {#if guest?.usage}
    <span>{tokensUsed(guest.usage.tokens, guest.usage)} tokens · {dollars(guest.usage.cost)}</span>
  {:else if spending?.requests}
    <button title="Open Usage" onclick={() => act({ do: 'usage' })}>
      {tokenCount(spending.input + spending.output)} tokens · {spent(spending)}
    </button>
  {/if}
</div>

<style>
  div {
    gap: 0 14px;
  }
  .model {
    margin-right: auto;
  }
  select {
    max-width: 18em;
    margin-right: 8px;
    border: 0;
    background: var(--vscode-editor-background);
    color: inherit;
    font: inherit;
    field-sizing: content;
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
