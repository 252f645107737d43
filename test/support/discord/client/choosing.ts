import { ComponentType as Type } from "discord.js";

const ENTITY_KINDS = {
  [Type.UserSelect]: ["user"],
  [Type.RoleSelect]: ["role"],
  [Type.MentionableSelect]: ["user", "role"],
  [Type.ChannelSelect]: ["channel"],
};

/** The values that a select, option group or upload sends for what a person picked. */
export function choose(component, picks, resolved) {
  const most = component.type === Type.CheckboxGroup ? component.options.length : 1;
  const [min, max] = [component.min_values ?? 1, component.max_values ?? most];
  if (picks.length < min || picks.length > max) {
    throw new Error(`Pick ${min} to ${max}, not ${picks.length}.`);
  }
  return picks.map((pick) => {
    if (component.type === Type.FileUpload) return upload(component, pick, resolved);
    if (component.type in ENTITY_KINDS) return resolved.entity(ENTITY_KINDS[component.type], pick);
    const option = component.options.find(({ label }) => label === pick);
    if (option) return option.value;
    throw new Error(`No option "${pick}" among: ${component.options.map((it) => it.label)}`);
  });
}

function upload({ file_types: types }, file, resolved) {
  // Families such as "image" are left unchecked: their extensions are not published.
  const refused = types?.length && types.every((it) => it[0] === "." && !file.name.endsWith(it));
  if (refused) throw new Error(`${file.name} is not one of: ${types}`);
  return resolved.file(file);
}
