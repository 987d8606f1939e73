import { makeClassStrict, throwUnmodelled } from "./strict.mjs";

/** The values of a form's enabled fields, by name, in `object`. */
export class FormDataExtended {
  object = {};

  constructor(form) {
    for (const field of form.elements) {
      if (!field.name || field.matches(":disabled, button") || (field.type === "radio" && !field.checked)) continue;
      if (field.name in this.object || field.multiple) throwUnmodelled(`many values in the field ${field.name}`);
      if (field.type === "checkbox") this.object[field.name] = field.checked;
      else if (field.type === "number") this.object[field.name] = field.value === "" ? null : Number(field.value);
      else this.object[field.name] = field.value;
    }
  }
}

makeClassStrict(FormDataExtended);
