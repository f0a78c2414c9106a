/* Student's t distribution. */
#ifndef PPAML_ANALYSIS_STUDENT_H
#define PPAML_ANALYSIS_STUDENT_H

/* The t that |T| exceeds with probability `risk`. The degrees of freedom need not be whole. */
double ppaml_student_critical(double risk, double freedom);

#endif
