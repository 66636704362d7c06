/* What OpenUSD's schemas define, for a prim that need not be on a stage. The front header has the
 * same for one that is. */
#ifndef USD_SCHEMA_SCHEMA_H
#define USD_SCHEMA_SCHEMA_H

#include "usd/usd.h"

/* As usd_schema_property, usd_schema_property_names and usd_schema_applied. `api_schemas` are the
 * authored ones, strongest first. */
bool schema_property(const char *type_name, const string_list *api_schemas, const char *name,
                     arena *memory, usd_definition *definition);
string_list schema_property_names(const char *type_name, const string_list *api_schemas,
                                  arena *memory);
string_list schema_applied(const char *type_name, const string_list *api_schemas, arena *memory);

#endif
