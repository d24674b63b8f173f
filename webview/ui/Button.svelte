<script lang="ts">
  import Icon from './Icon.svelte';

  interface Props {
    label: string;
    /** With an icon, the label is only its name and tooltip. */
    icon?: string;
    primary?: boolean;
    disabled?: boolean;
    onclick: () => void;
  }

  let { label, icon, primary = false, disabled = false, onclick }: Props = $props();
  const appearance = $derived(icon ? 'icon' : primary ? 'primary' : 'secondary');
  let element: HTMLElement;

  export function focus(): void {
    element.focus();
  }

  /** The second click of two would do it again, or fall on a button that has taken its place. */
  function press({ detail }: MouseEvent): void {
    if (!disabled && detail < 2) onclick();
  }
</script>

<!-- The element holds a real button, which has the role and takes the keys. -->
<!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_static_element_interactions -->
<vscode-button
  bind:this={element}
  {appearance}
  {disabled}
  title={icon && label}
  aria-label={icon && label}
  onclick={press}
>
  {#if icon}<Icon name={icon} />{:else}{label}{/if}
</vscode-button>

<style>
  vscode-button {
    max-width: 100%;
  }
  vscode-button::part(control) {
    min-height: 22px;
    white-space: normal;
    overflow-wrap: anywhere;
  }
</style>
