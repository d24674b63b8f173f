<script lang="ts">
  import type { ResourceState } from '../../src/engine/overview/states';

  let { state }: { state: ResourceState } = $props();
</script>

{#if state.name}
  <span class="state clipped {state.lane}" title={state.why}>{state.name}</span>
{/if}

<style>
  .state {
    display: inline-block;
    flex: none;
    max-width: 100%;
    padding: 0 7px;
    border: 1px solid color-mix(in srgb, var(--tone) 65%, transparent);
    border-radius: 9px;
    background: color-mix(in srgb, var(--tone) 12%, transparent);
    color: var(--vscode-foreground);
    font-size: 11px;
    line-height: 16px;
    vertical-align: middle;
  }
</style>
