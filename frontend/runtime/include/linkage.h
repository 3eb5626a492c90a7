/* Parameter modes, dynamic scope and generics. Without this header the names below are ordinary
   identifiers. */
#ifndef __LINKAGE_H
#define __LINKAGE_H

#define by_result __by_result
#define by_value_result __by_value_result
#define by_reference __by_reference
#define by_name __by_name
#define dynamic __dynamic
#define generic(...) __generic(__VA_ARGS__)

#endif
