# Model-translated from en.ftl.

## The answer

headline-operational = Todos los sistemas funcionan con normalidad.
headline-major_outage = Una interrupción afecta a { $names }.
headline-partial_outage = Una interrupción parcial afecta a { $names }.
headline-degraded_performance = El rendimiento está degradado en { $names }.
headline-under_maintenance = Hay un mantenimiento en curso en { $names }.
headline-unknown = No hay datos recientes de { $names }.
headline-maintenance = Hay un mantenimiento en curso.
headline-incidents = { $count ->
    [one] Hay un incidente abierto.
   *[other] Hay { $count } incidentes abiertos.
}
headline-empty = Todavía no hay servicios en esta página.
two-names = { $first } y { $second }
many-names = { $count } servicios
tally = { $well } de { $all } servicios operativos
updated = Actualizado:
stale = Puede que esta página no esté al día. Última actualización:

## Components

services = Servicios
state-operational = Operativo
state-unknown = Sin datos
state-under_maintenance = Mantenimiento
state-degraded_performance = Degradado
state-partial_outage = Interrupción parcial
state-major_outage = Interrupción
uptime = { $percent } de disponibilidad
response = Tiempo medio de respuesta: { $latest } ms últimamente, { $highest } ms el día más lento
last-days = Los últimos { $days } días
days-ago = Hace { $days } días
today = Hoy
day-down = Interrumpido durante { $span }
day-degraded = Degradado durante { $span }
day-planned = En mantenimiento durante { $span }
shade-up = Sin interrupciones
shade-brief = Incidencia menor
shade-long = Interrupción de 5 min o más
shade-severe = Interrupción de 1 h o más, o en curso
shade-planned = Mantenimiento
shade-blank = Sin datos
uptime-rule = La disponibilidad es la parte del tiempo supervisado de los últimos { $days } días (UTC) en que un servicio no estuvo interrumpido, redondeada hacia abajo. El tiempo degradado cuenta como disponible. Se excluyen el mantenimiento y el tiempo sin datos.

## Incidents and maintenance

stage-investigating = Investigando
stage-identified = Causa identificada
stage-monitoring = En observación
stage-resolved = Resuelto
resolved-after = Resuelto tras { $span }
automatic = Automático
affects = Afecta a { $names }
timeline = Cronología
postmortem = Análisis posterior
maintenance-running = Mantenimiento en curso
maintenance-coming = Mantenimiento programado
recent = Incidentes recientes
nothing-recent = No hay incidentes cerrados en los últimos { $days } días.
history = Historial
full-history = Historial completo
history-of = Incidentes de { $month }
nothing-that-month = No se comunicaron incidentes en este mes.
current-status = Estado actual

## Ways to follow the page

get-updates = Recibir avisos
subscribe = Suscribirse
choose-services = Solo para algunos servicios
by-email = Por correo electrónico
by-email-text = Enviamos un enlace para confirmar la dirección. Cada mensaje incluye un enlace para darse de baja.
by-webhook = Por webhook
by-webhook-text = JSON firmado, enviado a su dirección cuando el responsable de la página la apruebe.
feed = Fuente Atom
feed-text = Incidentes y mantenimientos, para un lector de fuentes o un canal de chat.
calendar = Calendario de mantenimiento
calendar-text = Trabajos previstos, para cualquier calendario que acepte una dirección iCalendar.
json = JSON
json-text = El estado actual, para programas.
markdown = Markdown
markdown-text = El estado actual, para terminales y asistentes.
badge-status = estado
badge-uptime = disponibilidad
badge-response = respuesta
badge-certificate = certificado
badge-domain = dominio
badge-expired = Caducado
badge-incident = Incidente abierto
powered-by = Funciona con Belfry
translated = Traducido por un modelo de lenguaje.

## Dialogs

password = Contraseña
password-title = Esta página es privada
password-text = Introduzca su contraseña para verla.
password-button = Continuar
wrong-password-title = La contraseña no es correcta
wrong-password-text = Inténtelo de nuevo o pídala al responsable de la página.
missing-title = No hay nada en esta dirección
missing-text = Puede que se haya eliminado o que el enlace esté mal escrito.
too-many-tries-title = Demasiados intentos
too-many-tries-text = Espere unos minutos y vuelva a intentarlo.
unavailable-title = No ha funcionado
unavailable-text = El fallo es nuestro. Vuelva a intentarlo en un momento.
bad-address-title = No se puede usar esa dirección
bad-address-text = Vuelva atrás, revísela e inténtelo de nuevo.
check-inbox-title = Revise su bandeja de entrada
check-inbox-text = Confirme con el enlace que le enviamos. Es válido durante dos días.
await-approval-title = Su webhook está pendiente de aprobación
await-approval-text = Una vez aprobado, los mensajes se firman con este secreto (Standard Webhooks). Cópielo ahora: no se volverá a mostrar.
confirm-title = Confirme su suscripción
confirm-text = Recibirá un correo cuando el responsable de esta página anuncie un incidente o un mantenimiento.
confirm-button = Confirmar
confirmed-title = Su suscripción está activa
confirmed-text = Cada mensaje incluye un enlace para darse de baja.
unsubscribe-title = ¿Darse de baja?
unsubscribe-text = No recibirá más mensajes de esta página.
unsubscribe-button = Darse de baja
unsubscribed-title = Se ha dado de baja
unsubscribed-text = Su dirección se ha eliminado.
dead-link-title = Este enlace ya no funciona
dead-link-text = Ha caducado o ya se ha usado.

## Mail

mail-confirm = Alguien ha pedido recibir los avisos de { $page } en esta dirección. Si no ha sido usted, ignore este mensaje.
mail-open = Ver la página de estado

## Numbers and times

list-separator = { ", " }
decimal-mark = ,
percent = { $number } %
months = enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
month = { $month } de { $year }
day = { $day } de { $month } de { $year }
moment = { $day }, { $clock } UTC
seconds = { $count } s
minutes = { $count } min
hours = { $count } h
days = { $count } d
